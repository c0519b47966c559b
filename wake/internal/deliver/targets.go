package deliver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/webhook"
)

// DefaultTarget is the target of a wake that names none.
const DefaultTarget = "default"

var nameForm = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// ErrElsewhere means that this engine lacks a target, which another engine may have.
var ErrElsewhere = errors.New("this worker does not have the target")

// Notifier makes one attempt to hand over an event.
type Notifier interface {
	Notify(ctx context.Context, msg webhook.Message) error
}

// set holds notifiers by name. A nil notifier is a name that other engines deliver to.
type set map[string]Notifier

func newSet[N Notifier](named map[string]N) (set, error) {
	s := make(set, len(named))
	for typed, notifier := range named {
		name, err := canonicalName(typed)
		if err != nil {
			return nil, err
		}
		if _, taken := s[name]; taken {
			return nil, fmt.Errorf("two targets are named %q; names ignore case", name)
		}
		s[name] = notifier
	}
	return s, nil
}

func canonicalName(typed string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(typed))
	if !nameForm.MatchString(name) {
		// The text is not quoted, as the likeliest mistake is an address, which is a credential.
		return "", errors.New("a target's name is 1 to 64 letters, digits, _ and -, and never an address")
	}
	return name, nil
}

func (s set) names() []string { return slices.Sorted(maps.Keys(s)) }

// Directory is an engine's targets. It is safe for concurrent use.
type Directory struct {
	store   store.Store
	shared  set
	ofOwner func(ctx context.Context, owner string) (set, error) // may be nil

	published cachedNames
}

// NewDirectory returns the directory of an engine's Config.Notifier, Config.Targets and
// Config.OwnerTargets.
func NewDirectory[N Notifier](db store.Store, byDefault Notifier, named map[string]N, ofOwner func(context.Context, string) (map[string]N, error)) (*Directory, error) {
	shared, err := newSet(named)
	if err != nil {
		return nil, fmt.Errorf("wake: Config.Targets: %w", err)
	}
	if byDefault != nil {
		if _, taken := shared[DefaultTarget]; taken {
			return nil, errors.New(`wake: Config.Notifier is the target named "default", which Config.Targets also has; keep one`)
		}
		shared[DefaultTarget] = byDefault
	}
	d := &Directory{store: db, shared: shared}
	if ofOwner == nil {
		return d, nil
	}
	d.ofOwner = func(ctx context.Context, owner string) (set, error) {
		named, err := ofOwner(ctx, owner)
		if err != nil {
			return nil, fmt.Errorf("look up the owner's targets: %w", err)
		}
		return newSet(named)
	}
	return d, nil
}

// Delivers reports whether the engine has anywhere to send events.
func (d *Directory) Delivers() bool { return d.ofOwner != nil || len(d.delivered()) > 0 }

// delivered returns the shared names that this engine has a notifier for.
func (d *Directory) delivered() []string {
	return slices.DeleteFunc(d.shared.names(), func(name string) bool { return d.shared[name] == nil })
}

// ByOwner reports whether each owner has targets of its own.
func (d *Directory) ByOwner() bool { return d.ofOwner != nil }

// Notifier returns the notifier of a route. The error is [ErrElsewhere] if the
// route's events should wait for another engine.
func (d *Directory) Notifier(ctx context.Context, r store.Route) (Notifier, error) {
	own, missing := d.shared, ErrElsewhere
	if d.ByOwner() && r.Owner != "" {
		var err error
		if own, err = d.ofOwner(ctx, r.Owner); err != nil {
			return nil, err
		}
		missing = fmt.Errorf("the owner has no target named %q", textutil.Line(TargetName(r.Target), 64))
	}
	name := r.Target
	if name == "" {
		name = defaultAmong(own.names())
	}
	if own[name] == nil {
		return nil, missing
	}
	return own[name], nil
}

// TargetName returns the name to show for an event's stored target.
func TargetName(target string) string {
	if target == "" {
		return DefaultTarget
	}
	return target
}

// defaultAmong returns the target of a wake that names none: the only target,
// or else [Default].
func defaultAmong(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return DefaultTarget
}
