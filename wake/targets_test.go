package wake_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

// inbox is a notifier that keeps what it takes.
type inbox struct {
	mu     sync.Mutex
	refuse error
	events []webhook.Event
}

func (b *inbox) Notify(_ context.Context, m webhook.Message) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	event, err := m.Event()
	if err = errors.Join(err, b.refuse); err == nil {
		b.events = append(b.events, event)
	}
	return err
}

func (b *inbox) types() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	var types []string
	for _, e := range b.events {
		types = append(types, strings.TrimPrefix(string(e.Type), "wake."))
	}
	return strings.Join(types, " ")
}

var neverAnswers = wake.NotifierFunc(func(ctx context.Context, _ webhook.Message) error {
	<-ctx.Done()
	return ctx.Err()
})

type named = map[string]wake.Notifier

func roof(notify ...string) wake.Spec {
	return wake.Spec{Site: forecast.Site{Lat: 35.7796, Lng: -78.6382}, Rules: []string{"wind_gust_mph < 20"}, ForHours: 3, Label: "Roof", Notify: notify}
}

func worldWith(t *testing.T, cfg wake.Config) *waketest.World {
	t.Helper()
	return waketest.New(t, waketest.Config{Engine: cfg, Timezone: "America/New_York"})
}

// deliveries lists each event's target, state and number of attempts.
func deliveries(t *testing.T, w *waketest.World, id string) (lines []string) {
	t.Helper()
	got, err := w.Get(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range got.Delivery.Events {
		lines = append(lines, fmt.Sprint(e.Sequence, " ", e.Target, " ", e.Status, " ", len(e.Attempts)))
	}
	return append(lines, got.Delivery.Waiting)
}

func TestEachTargetHasItsOwnAttemptsAndOrder(t *testing.T) {
	phone, mail, other := &inbox{}, &inbox{refuse: errors.New("down")}, &inbox{}
	pager := &inbox{refuse: fmt.Errorf("no such customer: %w", webhook.ErrPermanent)}
	w := worldWith(t, wake.Config{Notifier: other, Targets: named{"Phone": phone, "mail": mail, "pager": pager}, RetryAll: true})
	spec := roof(" PHONE, mail", "pager", "phone")
	spec.Watch, spec.NotBefore, spec.WithinHours = true, w.Hour(5), 9
	w.Set(rule.WindGust, 20)
	id := w.MustRegister(spec).ID
	w.Advance(0)
	w.Set(rule.WindGust, 40)
	w.Advance(4 * time.Hour)
	if phone.types() != "met revoked" || mail.types() != "" {
		t.Fatalf("while mail is down, the phone got %q and mail %q", phone.types(), mail.types())
	}
	got := deliveries(t, w, id)
	if want := []string{"1 pager failed 1", "1 phone delivered 1", "2 mail pending 0", "2 pager failed 1", "2 phone delivered 1", ""}; !slices.Equal(got[1:], want) {
		t.Errorf("the status shows %q", got)
	}

	mail.refuse, pager.refuse = nil, nil
	if n, err := w.Redeliver(t.Context(), id); n != 4 || err != nil {
		t.Errorf("queued %d, %v; want the 4 that were not delivered", n, err)
	}
	w.Advance(6 * time.Hour)
	if diff := cmp.Diff(phone.events, mail.events) + cmp.Diff(phone.events, pager.events); diff != "" || other.types() != "" {
		t.Errorf("the default target got %q, and the others differ:\n%s", other.types(), diff)
	}

	const window = " Mon 1 Mar 00:00-03:00 EST at 35.78, -78.64"
	for i, want := range []string{
		"Roof: your conditions are forecast for" + window + ", with gusts 12 mph. The chance that they hold is ",
		"Roof: your conditions are no longer forecast for" + window + ". That window now fails only on gusts: 2",
		"Roof: your conditions were not forecast at 35.78, -78.64 by Mon 1 Mar 04:00 EST. The closest hours, ",
	} {
		if e := phone.events[i]; !strings.HasPrefix(e.Summary, want) || strings.Contains(e.Summary, "With") || e.Timezone != "America/New_York" {
			t.Errorf("in %q the summary is\n%s\nwant\n%s", e.Timezone, e.Summary, want)
		}
	}
}

func TestChoosingTargets(t *testing.T) {
	for _, tc := range []struct{ targets, notify, want string }{
		{"", "", "[]"},
		{"default phone", "", "[]"},
		{"phone", "", "[]"},
		{"default phone", "Phone DEFAULT", "[default phone]"},
		{"mail phone", "", "notify: is required, as no target is named default; the targets are mail, phone"},
		{"mail phone", "fone", `notify: names "fone", which is no target; the targets are mail, phone`},
		{"", "phone", `notify: names "phone", but no target is known`},
		{"phone", "ntfy+https://example.com/hush", "notify: a target's name is 1 to 64 letters, digits, _ and -, and never an address"},
		{"phone", "a b c d e f g h i", "notify: names more than 8 targets"},
	} {
		targets, db := named{}, memory.New()
		for name := range strings.FieldsSeq(tc.targets) {
			targets[name] = &inbox{}
		}
		worker := worldWith(t, wake.Config{Store: db, Targets: targets})
		worker.Advance(0)
		// The server has no targets of its own, and learns the names from the store.
		server := worldWith(t, wake.Config{Store: db, Targets: named{}})
		for _, w := range []*waketest.World{worker, server} {
			spec := roof(strings.Fields(tc.notify)...)
			spec.Key = "the same for both"
			registered, err := w.Register(t.Context(), spec)
			got := fmt.Sprint(registered.Condition.Notify)
			if bad, ok := errors.AsType[*wake.FieldError](err); ok {
				got = bad.Field + ": " + bad.Err.Error()
			} else if err != nil {
				t.Fatal(err)
			}
			if !strings.HasPrefix(got, tc.want) {
				t.Errorf("%+v: got %s", tc, got)
			}
		}
	}
}

func TestAnEventWaitsForAWorkerThatHasItsTarget(t *testing.T) {
	db, hook, phone := memory.New(), &inbox{}, &inbox{}
	first := worldWith(t, wake.Config{Store: db, Targets: named{"default": hook, "phone": nil}})
	id := first.MustRegister(roof("default", "phone")).ID
	for range 3 {
		if err := first.Tick(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := deliveries(t, first, id), []string{"1 default delivered 1", "1 phone pending 0", "No running worker has the target phone."}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	worldWith(t, wake.Config{Store: db, Targets: named{"phone": phone}}).Advance(0)
	if hook.types() != "met" || phone.types() != "met" {
		t.Errorf("the hook got %q and the phone %q", hook.types(), phone.types())
	}
}

func TestAWakeFromBeforeAnyTargetGoesToTheOnlyOne(t *testing.T) {
	db, phone := memory.New(), &inbox{}
	worldWith(t, wake.Config{Store: db, Targets: named{}}).MustRegister(roof())
	if worldWith(t, wake.Config{Store: db, Targets: named{"phone": phone}}).Advance(0); phone.types() != "met" {
		t.Errorf("the phone got %q", phone.types())
	}
}

func TestASecondTargetLeavesAWakeWithTheFirst(t *testing.T) {
	db, phone := memory.New(), &inbox{}
	worldWith(t, wake.Config{Store: db, Targets: named{"phone": nil}}).MustRegister(roof())
	if worldWith(t, wake.Config{Store: db, Targets: named{"phone": phone, "mail": &inbox{}}}).Advance(0); phone.types() != "met" {
		t.Errorf("the phone got %q", phone.types())
	}
}

// running runs the engine until stop, which waits for Run to return.
func running(t *testing.T, w *waketest.World) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var run sync.WaitGroup
	run.Go(func() { _ = w.Run(ctx) })
	synctest.Wait()
	return func() { cancel(); run.Wait() }
}

func pass(w *waketest.World, seconds int) {
	for range seconds {
		w.Clock.Advance(time.Second)
		synctest.Wait()
	}
}

func TestAHangingTargetsBacklogDelaysNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		phone := &inbox{}
		w := worldWith(t, wake.Config{Targets: named{"default": neverAnswers, "phone": phone}})
		for range 1000 {
			w.MustRegister(roof())
		}
		defer running(t, w)()
		// These pauses span the moments at which leases are given back and sends time out.
		for i, pause := range []int{0, 12, 58, 30} {
			pass(w, pause)
			w.MustRegister(roof("default", "phone"))
			if pass(w, 1); len(phone.events) != i+1 {
				t.Fatalf("event %d was not delivered within a second", i+1)
			}
		}
	})
}

// walkCounter counts the claims that pass over a backlog, each of which costs a
// database a walk through it.
type walkCounter struct {
	*memory.Store
	walks atomic.Int64
}

func (s *walkCounter) ClaimEvents(ctx context.Context, c store.Claim, skip store.Skip) ([]store.Event, error) {
	if len(skip.Routes) > 0 {
		s.walks.Add(1)
	}
	return s.Store.ClaimEvents(ctx, c, skip)
}

func TestABacklogIsNotWalkedForEachBatch(t *testing.T) {
	db, hook := &walkCounter{Store: memory.New()}, &inbox{}
	w := worldWith(t, wake.Config{Store: db, Notifier: hook})
	for range 2000 {
		w.MustRegister(roof())
	}
	if w.Advance(0); len(hook.events) != 2000 || db.walks.Load() > 2 {
		t.Errorf("delivered %d of 2000 events, and walked the backlog %d times", len(hook.events), db.walks.Load())
	}
}

func TestOwnersHaveTheirOwnTargetsAndSenders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared, bea := &inbox{}, &inbox{}
		w := worldWith(t, wake.Config{Notifier: shared, OwnerTargets: func(_ context.Context, owner string) (named, error) {
			return map[string]named{"al": {"default": neverAnswers, "pager": neverAnswers}, "bea": {"default": bea}}[owner], nil
		}})
		register := func(owner string, notify ...string) (wake.Wake, error) {
			return w.For(owner).Register(t.Context(), roof(notify...))
		}
		if _, err := register("bea", "pager"); err == nil || !strings.HasSuffix(err.Error(), "the targets are default") {
			t.Errorf("another owner's target: got %v", err)
		}
		for range 600 {
			if _, err := register("al"); err != nil {
				t.Fatal(err)
			}
		}
		defer running(t, w)()
		_, _ = register("bea")
		without, _ := register("cy")
		w.MustRegister(roof())
		if pass(w, 1); bea.types() != "met" || shared.types() != "met" {
			t.Errorf("within a second Bea got %q, and the operator %q", bea.types(), shared.types())
		}
		if got := deliveries(t, w, without.ID); got[0] != "1 default pending 1" {
			t.Errorf("an owner with no target: %q", got)
		}
	})
}

func TestAStopLetsSendsFinishWithinTheGrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		finish := make(chan struct{})
		slow := wake.NotifierFunc(func(ctx context.Context, _ webhook.Message) error {
			<-finish
			return ctx.Err()
		})
		w := worldWith(t, wake.Config{Targets: named{"slow": slow, "stuck": neverAnswers}, StopGrace: 10 * time.Second})
		id := w.MustRegister(roof("slow", "stuck")).ID
		stop, stopped := running(t, w), false
		go func() { stop(); stopped = true }()
		synctest.Wait()
		pass(w, 9)
		close(finish)
		if synctest.Wait(); stopped {
			t.Error("Run returned before the grace was over")
		}
		pass(w, 1)
		if got, want := deliveries(t, w, id), []string{"1 slow delivered 1", "1 stuck pending 0", ""}; !stopped || !slices.Equal(got, want) {
			t.Errorf("stopped is %v, with %q", stopped, got)
		}
	})
}
