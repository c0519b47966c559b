package timeutil_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/internal/timeutil"
)

func TestErrTellsWhatEndedTheContext(t *testing.T) {
	for name, want := range map[string]error{"clock": context.DeadlineExceeded, "parent": context.Canceled, "cancel": context.Canceled} {
		t.Run(name, func(t *testing.T) {
			clock := clockwork.NewFakeClock()
			parent, stop := context.WithCancel(t.Context())
			defer stop()
			ctx, cancel := timeutil.WithTimeout(parent, clock, time.Minute)
			defer cancel()
			inner, cancelInner := timeutil.WithTimeout(ctx, clock, time.Hour)
			defer cancelInner()

			clock.Advance(time.Minute - 1)
			if err := ctx.Err(); err != nil {
				t.Fatalf("before its time, Err is %v", err)
			}
			map[string]func(){"clock": func() { clock.Advance(1) }, "parent": stop, "cancel": cancel}[name]()
			<-inner.Done()
			if !errors.Is(ctx.Err(), want) || !errors.Is(inner.Err(), want) {
				t.Errorf("Err is %v, and %v further in; want %v", ctx.Err(), inner.Err(), want)
			}
		})
	}
}
