package tracing_test

import (
	"context"
	"errors"
	"testing"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/weatherwake/weatherwake/examples/tracing"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestAnEventLinksToItsRegistration(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	tracer := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)).Tracer("test")
	accept := wake.NotifierFunc(func(context.Context, webhook.Message) error { return nil })
	w := waketest.New(t, waketest.Config{Engine: wake.Config{Hooks: tracing.Hooks(tracer), Notifier: tracing.Notifier(tracer, accept)}})
	w.SetDuring(0, 30, rule.WindGust, 55)
	spec := wake.Spec{Site: forecast.Site{Lat: 35.78, Lng: -78.64}, Rules: []string{"wind_gust_kmh < 30"}, Key: "lift-42"}

	ctx, request := tracer.Start(t.Context(), "book the lift")
	first, err := tracing.Register(ctx, w.Engine, spec)
	if err != nil {
		t.Fatal(err)
	}
	if span := spans.Ended()[0]; span.Name() != "wake.register" || !span.Parent().Equal(request.SpanContext()) {
		t.Errorf("the span %s is not the registration, inside the request", span.Name())
	}

	ctx, _ = tracer.Start(t.Context(), "a retry")
	if again, err := tracing.Register(ctx, w.Engine, spec); err != nil || again.ID != first.ID {
		t.Errorf("a retry gave %q and %v, want the first wake", again.ID, err)
	}
	spec.ForHours = 2
	if _, err := tracing.Register(ctx, w.Engine, spec); !errors.As(err, new(*wake.ConflictError)) {
		t.Errorf("another request with the key gave %v, want a conflict", err)
	}

	w.Advance(30 * time.Hour)
	event := spans.Ended()[len(spans.Ended())-1]
	if links := event.Links(); event.Name() != "wake.met" || len(links) != 1 || links[0].SpanContext.SpanID() != request.SpanContext().SpanID() {
		t.Errorf("the span %s has the links %+v, want wake.met linked to the first request", event.Name(), links)
	}
}
