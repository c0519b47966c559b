package deliver

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// MaxPerWake is the most targets that one wake may name.
const MaxPerWake = 8

// CanonicalTargets returns the names that a request gives, in lower case, sorted and
// each once. An item may hold several names, separated by commas.
func CanonicalTargets(typed []string) ([]string, error) {
	var names []string
	for _, item := range typed {
		for word := range strings.SplitSeq(item, ",") {
			if strings.TrimSpace(word) == "" {
				continue
			}
			name, err := canonicalName(word)
			if err != nil {
				return nil, spec.Invalid("notify", err)
			}
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
			if len(names) > MaxPerWake {
				return nil, spec.Invalidf("notify", "names more than %d targets, which is the limit", MaxPerWake)
			}
		}
	}
	slices.Sort(names)
	return names, nil
}

// Choice is what follows from the targets that a wake asks for.
type Choice struct {
	// Only is the one target that there is, if the wake names none and that is not
	// the default. The wake keeps the name, so that adding a second target later
	// does not leave it without one.
	Only string

	ForPerson bool // a person reads one of the targets
	None      bool // there is no target yet
}

// Choose refuses a request for a canonical name that no engine has for the owner.
// Another owner's target is refused as one that does not exist. It reads through
// db, which may be the caller's transaction.
func (d *Directory) Choose(ctx context.Context, db store.Store, owner string, asked []string, now time.Time) (c Choice, err error) {
	targets, err := d.known(ctx, db, owner, asked, now)
	if err != nil {
		return c, err
	}
	_, elsewhere := targets[ownTargets]
	names := usable(targets, owner)
	for _, name := range asked {
		switch {
		case len(names) == 0:
			return c, spec.Invalidf("notify", "names %q, but no target is known; "+
				"the operator must set one up, and start a worker that has it", name)
		case !slices.Contains(names, name):
			return c, spec.Invalidf("notify", "names %q, which is no target; the targets are %s", name, list(names))
		}
	}
	switch {
	case len(asked) > 0:
	case len(names) == 0:
		c.None = owner == "" || !elsewhere
	case slices.Contains(names, DefaultTarget):
		asked = []string{DefaultTarget}
	case len(names) == 1:
		asked, c.Only = names, names[0]
	default:
		return c, spec.Invalidf("notify", "is required, as no target is named default; the targets are %s", list(names))
	}
	c.ForPerson = slices.ContainsFunc(asked, func(name string) bool { return targets[name].ForPerson })
	return c, nil
}

// Names returns, in order, the names that an owner may use.
func (d *Directory) Names(ctx context.Context, db store.Store, owner string, now time.Time) ([]string, error) {
	targets, err := d.known(ctx, db, owner, []string{""}, now) // no engine has this name, so the store is asked too
	return usable(targets, owner), err
}

func usable(targets set, owner string) []string {
	return slices.DeleteFunc(targets.namesFor(owner), func(name string) bool { return name == ownTargets })
}

// known returns the targets to choose among. It asks the store only if the engine's
// own notifiers do not settle the request.
func (d *Directory) known(ctx context.Context, db store.Store, owner string, asked []string, now time.Time) (set, error) {
	if d.hasOwn(owner) {
		return d.ofOwner(ctx, owner)
	}
	enough := func(s set) bool {
		names := s.namesFor(owner)
		return !slices.ContainsFunc(asked, func(name string) bool { return !slices.Contains(names, name) })
	}
	if len(d.shared) > 0 && len(d.delivered) == len(d.shared) && enough(d.shared) {
		return d.shared, nil
	}
	published, err := d.published.get(ctx, db, now, enough)
	if err != nil && !enough(d.shared) {
		return nil, err
	}
	all := maps.Clone(d.shared)
	for name, t := range published {
		if all[name].notifier == nil { // the worker that delivers knows best
			all[name] = t
		}
	}
	return all, nil
}

func list(names []string) string { return textutil.Line(strings.Join(names, ", "), 1000) }
