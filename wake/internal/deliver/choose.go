package deliver

import (
	"context"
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

// Check refuses a request for a canonical name that no engine has. It reads
// through db, which may be the caller's transaction.
//
// If the request names no target and the only target is not the default, Check
// returns that target. The wake keeps the name, so that adding a second target
// later does not leave the wake without one.
func (d *Directory) Check(ctx context.Context, db store.Store, owner string, asked []string, now time.Time) (only string, err error) {
	known, err := d.known(ctx, db, owner, asked, now)
	if err != nil {
		return "", err
	}
	for _, name := range asked {
		switch {
		case len(known) == 0:
			return "", spec.Invalidf("notify", "names %q, but no target is known; the operator must set one up, and start a worker that has it", name)
		case !slices.Contains(known, name):
			return "", spec.Invalidf("notify", "names %q, which is no target; the targets are %s", name, list(known))
		}
	}
	switch {
	case len(asked) > 0, len(known) == 0, slices.Contains(known, DefaultTarget):
		return "", nil
	case len(known) == 1:
		return known[0], nil
	}
	return "", spec.Invalidf("notify", "is required, as no target is named default; the targets are %s", list(known))
}

// known returns the names that a wake may use. It asks the store only if the
// engine's own names do not settle the request.
func (d *Directory) known(ctx context.Context, db store.Store, owner string, asked []string, now time.Time) ([]string, error) {
	if d.ByOwner() && owner != "" {
		own, err := d.ofOwner(ctx, owner)
		return own.names(), err
	}
	names := d.shared.names()
	if len(names) > 0 && containsAll(names, asked) {
		return names, nil
	}
	published, err := d.published.get(ctx, db, asked, now)
	if err != nil && len(asked) > 0 { // a wake that names none can do without
		return nil, err
	}
	return slices.Compact(slices.Sorted(slices.Values(append(names, published...)))), nil
}

func containsAll(names, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(names, name) })
}

func list(names []string) string { return textutil.Line(strings.Join(names, ", "), 1000) }
