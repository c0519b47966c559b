package wake_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

func TestAnOwnersReadsWaitOnlyForItsOwnJudging(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := waketest.New(t, waketest.Config{})
		w.Set(rule.WindGust, 55)
		parked := map[string]wake.Wake{}
		for _, owner := range []string{"acme", "birch"} {
			parked[owner] = must(w.For(owner).Register(t.Context(), lift(wake.Spec{})))
		}
		w.Advance(time.Minute)
		for range max(1, runtime.GOMAXPROCS(0)/2) {
			defer must(wake.TakeSearchTurn(w.For("acme"), t.Context()))()
		}
		for owner, want := range map[string]error{"acme": context.DeadlineExceeded, "birch": nil} {
			e := w.For(owner)
			checked := parked[owner]
			checked.Source = "scripted"
			for name, read := range map[string]func(context.Context) error{
				"Get":    func(ctx context.Context) error { return errorOf(e.Get(ctx, checked.ID)) },
				"List":   func(ctx context.Context) error { return errorOf(e.List(ctx, wake.Query{})) },
				"Chart":  func(ctx context.Context) error { return errorOf(e.Chart(ctx, checked, w.Hour(0), w.Hour(9))) },
				"Digest": func(ctx context.Context) error { return errorOf(e.Digest(ctx, "")) },
			} {
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				if err := read(ctx); !errors.Is(err, want) {
					t.Errorf("%s for %s gave %v, want %v", name, owner, err, want)
				}
				cancel()
			}
			another := must(e.Register(t.Context(), lift(wake.Spec{})))
			equal(t, "a wake that was registered and cancelled", must(e.Cancel(t.Context(), another.ID)).Status, wake.Cancelled)
		}
	})
}

func errorOf[T wake.Wake | wake.Page | wake.Chart | wake.Digest](_ T, err error) error { return err }

func TestAPageOfLongRulesEndsEarlyAndLosesNoWake(t *testing.T) {
	for span, wantPages := range map[string]int{"": 1, " during start-48h..end+100h": 3, " during 2027-03-01..end": 8} {
		for _, order := range []wake.Order{wake.Newest, wake.Soonest} {
			w := waketest.New(t, waketest.Config{Start: origin})
			var rules, want, got []string
			for i := range 32 {
				rules = append(rules, fmt.Sprintf("sum precip_mm < %d%s", 5+i, span))
			}
			for range 150 {
				want = append(want, w.MustRegister(lift(wake.Spec{Rules: rules})).ID)
			}
			pages := 0
			for q := (wake.Query{Limit: 500, Order: order}); pages == 0 || q.Cursor != ""; pages++ {
				page := must(w.List(t.Context(), q))
				for _, item := range page.Items {
					got = append(got, item.ID)
				}
				q.Cursor = page.NextCursor
			}
			slices.Reverse(got)
			equal(t, "the wakes listed", got, want)
			equal(t, "the pages for rules"+span, pages, wantPages)
		}
	}
}
