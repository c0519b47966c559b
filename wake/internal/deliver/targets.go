package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/webhook"
)

// DefaultTarget is the target of a wake that names none.
const DefaultTarget = "default"

// AllOwners stands for every owner, among a target's.
const AllOwners = "*"

var nameForm = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// ErrElsewhere means that this engine lacks a target, which another engine may have.
var ErrElsewhere = errors.New("this worker does not have the target")

// Notifier makes one attempt to hand over an event.
type Notifier interface {
	Notify(ctx context.Context, msg webhook.Message) error
}

// target is a place where events go. Its exported fields are what workers publish.
type target struct {
	notifier Notifier // nil if only other engines deliver to it

	Owners    []string  `json:"owners,omitempty"` // who may use it, besides the operator
	ForPerson bool      `json:"for_person,omitempty"`
	SeenAt    time.Time `json:"seen_at"`
}

func (t target) allows(owner string) bool {
	return owner == "" || slices.Contains(t.Owners, owner) || slices.Contains(t.Owners, AllOwners)
}

// set holds targets by name.
type set map[string]target

func newSet[N Notifier](named map[string]N, owners ...string) (set, error) {
	s := make(set, len(named))
	for typed, notifier := range named {
		name, err := canonicalName(typed)
		if err != nil {
			return nil, err
		}
		if _, taken := s[name]; taken {
			return nil, fmt.Errorf("two targets are named %q; names ignore case", name)
		}
		s[name] = newTarget(notifier, owners)
	}
	return s, nil
}

func newTarget(notifier Notifier, owners []string) target {
	reader, tells := notifier.(interface{ ForPerson() bool })
	return target{notifier: notifier, Owners: owners, ForPerson: tells && reader.ForPerson()}
}

func canonicalName(typed string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(typed))
	if !nameForm.MatchString(name) {
		// The text is not quoted, as the likeliest mistake is an address, which is a credential.
		return "", errors.New("a target's name is 1 to 64 letters, digits, _ and -, and never an address")
	}
	return name, nil
}

// namesFor returns, in order, the names that an owner may use.
func (s set) namesFor(owner string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool { return !s[name].allows(owner) })
}

// find returns the target of a route, if its owner may use it. A route that names
// none goes to the owner's only target, or else to the default.
func (s set) find(r store.Route) (t target, ok bool) {
	if r.Target == "" {
		if names := s.namesFor(r.Owner); len(names) == 1 {
			r.Target = names[0]
		}
	}
	t, ok = s[TargetName(r.Target)]
	return t, ok && t.allows(r.Owner)
}

// TargetName returns the name to show for an event's stored target.
func TargetName(target string) string { return cmp.Or(target, DefaultTarget) }

// Targets are the fields of an engine's Config that tell where events go.
type Targets[N Notifier] struct {
	Default Notifier
	Named   map[string]N
	Owners  map[string][]string
	OfOwner func(context.Context, string) (map[string]N, error)
}

// Directory is an engine's targets. It is safe for concurrent use.
type Directory struct {
	store     store.Store
	shared    set
	delivered set                                                  // those of shared that this engine has a notifier for
	ofOwner   func(ctx context.Context, owner string) (set, error) // may be nil

	published cachedSet
}

// NewDirectory checks an engine's targets, and returns their directory.
func NewDirectory[N Notifier](db store.Store, given Targets[N]) (*Directory, error) {
	shared, err := newSet(given.Named)
	if err != nil {
		return nil, fmt.Errorf("wake: Config.Targets: %w", err)
	}
	if given.Default != nil {
		if _, taken := shared[DefaultTarget]; taken {
			return nil, errors.New(`wake: Config.Notifier is the target named "default", which Config.Targets also has; keep one`)
		}
		shared[DefaultTarget] = newTarget(given.Default, nil)
	}
	shared.bind(DefaultTarget, []string{AllOwners})
	for name, owners := range given.Owners {
		if !shared.bind(strings.ToLower(strings.TrimSpace(name)), slices.Clone(owners)) {
			return nil, fmt.Errorf("wake: Config.TargetOwners names %.64q, which is not in Config.Targets", name)
		}
	}
	d := &Directory{store: db, shared: shared, delivered: maps.Clone(shared)}
	maps.DeleteFunc(d.delivered, func(_ string, t target) bool { return t.notifier == nil })
	if given.OfOwner != nil {
		d.ofOwner = func(ctx context.Context, owner string) (set, error) {
			named, err := given.OfOwner(ctx, owner)
			if err != nil {
				return nil, fmt.Errorf("look up the owner's targets: %w", err)
			}
			return newSet(named, owner)
		}
	}
	return d, nil
}

func (s set) bind(name string, owners []string) (found bool) {
	t, found := s[name]
	if found {
		t.Owners = owners
		s[name] = t
	}
	return found
}

// Delivers reports whether the engine has anywhere to send events.
func (d *Directory) Delivers() bool { return d.ofOwner != nil || len(d.delivered) > 0 }

// hasOwn reports whether an owner has targets of its own, in place of the shared ones.
func (d *Directory) hasOwn(owner string) bool { return d.ofOwner != nil && owner != "" }

// Notifier returns the notifier of a route. The error is [ErrElsewhere] if the
// route's events should wait for another engine.
func (d *Directory) Notifier(ctx context.Context, r store.Route) (Notifier, error) {
	targets, missing := d.shared, ErrElsewhere
	if d.hasOwn(r.Owner) {
		var err error
		if targets, err = d.ofOwner(ctx, r.Owner); err != nil {
			return nil, err
		}
		missing = fmt.Errorf("the owner has no target named %q", textutil.Line(TargetName(r.Target), 64))
	}
	t, ok := targets.find(r)
	if !ok || t.notifier == nil {
		return nil, missing
	}
	return t.notifier, nil
}

// lacksForAll reports whether a target that one route lacks is lacking for every owner.
func (d *Directory) lacksForAll(name string) bool {
	if d.ofOwner != nil {
		return false
	}
	if name != "" {
		return d.shared[name].notifier == nil
	}
	return !slices.ContainsFunc(slices.Collect(maps.Values(d.delivered)), func(t target) bool { return len(t.Owners) > 0 })
}

// MayHearOf reports whether the operator may tell a shared target of an owner's wakes.
// A target that is bound to some owners is taken to be read by them.
func (d *Directory) MayHearOf(name, owner string) bool {
	owners := d.shared[name].Owners
	return len(owners) == 0 || slices.Contains(owners, AllOwners) || slices.Contains(owners, owner)
}
