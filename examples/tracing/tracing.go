// Package tracing shows how to link the OpenTelemetry trace in which a wake was
// registered to the traces of its events, which may come days later and in another
// process. The trace context travels in the wake's resume value.
//
// It is a module of its own, so that OpenTelemetry stays out of WeatherWake's go.mod.
package tracing

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// resume is the wake's resume value. Add your own fields to it.
type resume struct {
	Trace propagation.MapCarrier `json:"trace"`
}

// Register registers a wake that remembers the span in ctx.
func Register(ctx context.Context, engine *wake.Engine, spec wake.Spec) (w wake.Wake, err error) {
	value := resume{Trace: propagation.MapCarrier{}}
	propagation.TraceContext{}.Inject(ctx, value.Trace)
	if spec.Resume, err = json.Marshal(value); err != nil {
		return w, err
	}
	w, err = engine.Register(ctx, spec)

	// A retry under the same key comes from another trace, which makes it a different
	// request. Send it again with the first one's trace, to compare the rest.
	if conflict, ok := errors.AsType[*wake.ConflictError](err); ok {
		if w, err = engine.Get(ctx, conflict.WakeID); err == nil {
			spec.Resume = w.Resume
			return engine.Register(ctx, spec)
		}
	}
	return w, err
}

// Notifier runs each of next's attempts in a span that links to the registration.
// A link, unlike a parent, does not hold the first trace open for days.
func Notifier(tracer trace.Tracer, next wake.Notifier) wake.Notifier {
	return wake.NotifierFunc(func(ctx context.Context, msg webhook.Message) error {
		event, err := msg.Event()
		if err != nil {
			return err
		}
		var value resume
		_ = json.Unmarshal(event.Resume, &value) // a wake that was registered in another way gets no link
		registration := trace.LinkFromContext(propagation.TraceContext{}.Extract(context.Background(), value.Trace))
		ctx, span := tracer.Start(ctx, string(event.Type),
			trace.WithNewRoot(), trace.WithLinks(registration), trace.WithAttributes(attribute.String("wake.id", event.WakeID)))
		defer span.End()
		if err = next.Notify(ctx, msg); err != nil {
			span.SetStatus(codes.Error, err.Error())
		}
		return err
	})
}

// Hooks gives each call on a wake a span inside the caller's trace.
func Hooks(tracer trace.Tracer) wake.Hooks {
	spanNamed := func(name string) func(context.Context, wake.CallReport) {
		return func(ctx context.Context, r wake.CallReport) {
			_, span := tracer.Start(ctx, name,
				trace.WithTimestamp(time.Now().Add(-r.Duration)), trace.WithAttributes(attribute.String("wake.id", r.Wake.ID)))
			defer span.End()
			if r.Err != nil {
				span.SetStatus(codes.Error, r.Err.Error())
			}
		}
	}
	return wake.Hooks{Registered: spanNamed("wake.register"), Updated: spanNamed("wake.update"), Cancelled: spanNamed("wake.cancel")}
}
