package wake_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

type owners = map[string][]string

// handset is a target that a person reads.
type handset struct{ inbox }

func (*handset) ForPerson() bool { return true }

func TestAnOwnerCanUseAndLearnOnlyItsOwnTargets(t *testing.T) {
	db, acme, ops := memory.New(), &inbox{}, &inbox{}
	worker := worldWith(t, wake.Config{
		Store: db, Targets: named{"acme_phone": acme, "ops": ops, "birch_hook": &inbox{}},
		TargetOwners: owners{"Acme_Phone": {"acme"}, "birch_hook": {"birch", "cedar"}},
	})
	worker.Advance(0)
	server := worldWith(t, wake.Config{Store: db, Targets: named{}})
	for _, w := range []*waketest.World{worker, server} {
		for _, name := range []string{"acme_phone", "ops", "nowhere"} {
			_, err := w.For("birch").Register(t.Context(), roof(name))
			if want := fmt.Sprintf("notify: names %q, which is no target; the targets are birch_hook", name); fmt.Sprint(err) != want {
				t.Errorf("birch names %s: got %v", name, err)
			}
		}
		own, err := w.For("birch").Register(t.Context(), roof())
		if err != nil {
			t.Fatal(err)
		}
		if _, err := w.For("birch").Patch(t.Context(), own.ID, []byte(`{"notify":["acme_phone"]}`)); err == nil {
			t.Error("an update took another owner's target")
		}
		if w.For("birch").SendTest(t.Context(), "acme_phone") == nil {
			t.Error("a test went to another owner's target")
		}
		all, _ := w.Targets(t.Context())
		if got, _ := w.For("birch").Targets(t.Context()); !slices.Equal(got, []string{"birch_hook"}) || len(all) != 3 {
			t.Errorf("birch learns of %q, and the operator of %q", got, all)
		}
	}
	if _, err := server.For("acme").Register(t.Context(), roof()); err != nil {
		t.Fatal(err)
	}
	if worker.Advance(0); acme.types() != "met" || acme.events[0].Owner != "acme" || ops.types() != "" {
		t.Errorf("acme got %+v, and the operator %q", acme.events, ops.types())
	}
}

func TestAStoredWakeCannotReachATargetThatItsOwnerHasLost(t *testing.T) {
	db, phone := memory.New(), &inbox{}
	before := worldWith(t, wake.Config{Store: db, Targets: named{"phone": nil}, TargetOwners: owners{"phone": {"*"}}})
	for _, owner := range []string{"birch", "acme"} {
		if _, err := before.For(owner).Register(t.Context(), roof("phone")); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := worldWith(t, wake.Config{Store: memory.New()}).For("cedar").Register(t.Context(), roof()); err != nil {
		t.Errorf("the default target is everyone's: %v", err)
	}
	after := worldWith(t, wake.Config{Store: db, Targets: named{"phone": phone}, TargetOwners: owners{"phone": {"acme"}}})
	if err := after.Tick(t.Context()); err != nil || len(phone.events) != 1 || phone.events[0].Owner != "acme" {
		t.Errorf("the phone got %+v, %v", phone.events, err)
	}
	missing, err := after.MissingTargets(t.Context())
	if want := []wake.MissingTarget{{Name: "phone", Owner: "birch", Events: 1}}; err != nil || !slices.Equal(missing, want) {
		t.Errorf("missing: %+v, %v", missing, err)
	}
}

func TestAPersonIsToldWhenTheWindowFails(t *testing.T) {
	for _, tc := range []struct{ request, want string }{
		{`"notify":["phone"]`, "met revoked"},
		{`"notify":["phone","hook"]`, "met revoked"},
		{`"notify":["phone"],"watch":false`, "met"},
		{`"notify":["hook"]`, "met"},
	} {
		db, phone, hook := memory.New(), &handset{}, &inbox{}
		worker := worldWith(t, wake.Config{Store: db, Targets: named{"phone": phone, "hook": hook}})
		worker.Advance(0)
		var r wake.Request
		if err := json.Unmarshal([]byte(`{"location":{"latitude":35,"longitude":-78},"rules":["wind_gust_kmh < 30"],
			"not_before":"2027-03-01T05:00:00Z",`+tc.request+`}`), &r); err != nil {
			t.Fatal(err)
		}
		spec, err := r.Spec()
		if err != nil {
			t.Fatal(err)
		}
		worldWith(t, wake.Config{Store: db, Targets: named{}}).MustRegister(spec)
		worker.Advance(0)
		worker.Set(rule.WindGust, 110)
		worker.Advance(5 * time.Hour)
		if got := cmp.Or(phone.types(), hook.types()); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.request, got, tc.want)
		}
	}
}

func TestRegisteringWithNoTargetWarns(t *testing.T) {
	for name, want := range map[string]bool{"": true, "phone": false, "default": false} {
		targets := named{name: &inbox{}}
		delete(targets, "")
		warnings := worldWith(t, wake.Config{Targets: targets}).MustRegister(roof()).Warnings
		if strings.Contains(fmt.Sprint(warnings), "No target") != want {
			t.Errorf("with the target %q: %q", name, warnings)
		}
	}
}
