package forecast

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/maypok86/otter/v2"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/internal/version"
	"github.com/weatherwake/weatherwake/rule"
)

// Auto is the source name that leaves the choice to the client.
const Auto = "auto"

// Store is where a client keeps what processes share: forecasts, who is
// fetching, back-offs and the budget's count. Every store.Store is one, and
// documents these methods.
type Store interface {
	budget.Counter
	Load(ctx context.Context, key string, now time.Time) ([]byte, error)
	LoadAll(ctx context.Context, keys []string, now time.Time) ([][]byte, error)
	Swap(ctx context.Context, key string, old, next []byte, now, expires time.Time) (swapped bool, err error)
}

// Config describes a [Client].
type Config struct {
	// Sources are the sources that can be used. Required.
	Sources []Source

	// Auto names the sources that [Auto] tries, in order. The default is all of
	// Sources but one named "synthetic".
	Auto []string

	// Observers tell what stations measured, on the budget for lookups. The
	// default is none. An engine reads the first, and a backfill the one that
	// reaches furthest back.
	Observers []Observer

	// Store is shared with every other client that should share this one's
	// budget and forecasts. Required.
	Store Store

	// MaxCallsPerDay is the budget for checks. The default is 200, and a
	// negative number allows none.
	MaxCallsPerDay int

	// MaxLookupsPerDay is the budget for lookups and previews, kept apart so that
	// they cannot starve checks. The default is 1,000, and a negative number
	// allows none. Where there are Observers, they may spend half of it, and a fifth
	// is theirs alone.
	MaxLookupsPerDay int

	// MaxLookupsPerOwner is the most of those that one owner may spend; see
	// [WithOwner]. The default is half, and a negative number allows none.
	MaxLookupsPerOwner int

	// Limits replaces the default limits of the sources that it names.
	Limits map[string]Limits

	// Contact is an e-mail address or site for the User-Agent, by which services
	// can reach the operator. The default is the project's address.
	Contact string

	// HTTPClient makes the requests; its redirect policy is not used. The default
	// reuses connections. Another may repeat a request that fails on a reused
	// connection, as net/http does, and that repeat escapes the budget.
	HTTPClient *http.Client

	// RetryWait is the pause before a request's one retry. The default is half a
	// second; a negative wait retries at once, which suits a fake clock.
	RetryWait time.Duration

	// Clock defaults to the real one.
	Clock clockwork.Clock

	// Logger receives the sources' warnings. The default discards them.
	Logger *slog.Logger
}

// Client gets forecasts from sources. It is safe for concurrent use.
type Client struct {
	sources   []Source
	auto      []Source
	states    map[string]*sourceState
	store     Store
	checks    *budget.Budget
	lookups   *budget.Budget
	probes    *budget.Budget // a part of checks
	shares    lookupShares
	http      *http.Client
	userAgent string
	retryWait time.Duration
	clock     clockwork.Clock
	log       *slog.Logger

	observers      []Observer
	observerStates map[string]*sourceState

	callsPerDay int
	borrowed    rule.Metrics
	updates     atomic.Int64 // of outages and back-offs, by this client

	decoded *otter.Cache[cacheKey, *entry]
	turns   *otter.Cache[string, *turn]
}

// New returns the client that cfg describes. It starts nothing.
func New(cfg Config) (*Client, error) {
	if cfg.Store == nil {
		return nil, errors.New("forecast: Config.Store is required")
	}
	const maxContact = 200
	contact := cmp.Or(textutil.Line(cfg.Contact, maxContact), "https://"+version.Module)
	c := &Client{
		store:     cfg.Store,
		http:      newHTTPClient(cfg.HTTPClient),
		userAgent: "weatherwake/" + version.String() + " (" + contact + ")",
		retryWait: cmp.Or(cfg.RetryWait, 500*time.Millisecond),
		clock:     cmp.Or(cfg.Clock, clockwork.NewRealClock()),
		decoded:   newEntryCache(),
		turns:     newTurnCache(),
		log:       cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)),
	}
	c.callsPerDay = max(0, cmp.Or(cfg.MaxCallsPerDay, 200))
	errs := []error{cmp.Or(c.setSources(cfg), c.setObservers(cfg.Observers))}
	newBudget := func(name string, perDay int) *budget.Budget {
		b, err := budget.New(budget.Config{Name: name, PerDay: perDay, Counter: cfg.Store})
		errs = append(errs, err)
		return b
	}
	c.checks = newBudget("checks", c.callsPerDay)
	lookupsPerDay := max(0, cmp.Or(cfg.MaxLookupsPerDay, 1000))
	c.lookups, c.shares = newBudget("lookups", lookupsPerDay), newLookupShares(cfg, lookupsPerDay)
	c.probes = newBudget("probes", max(c.callsPerDay/probeShare, minProbes))
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	c.setSupplements()
	return c, nil
}

func (c *Client) setSources(cfg Config) error {
	sources, auto := cfg.Sources, cfg.Auto
	if len(sources) == 0 {
		return errors.New("forecast: Config.Sources needs at least one source")
	}
	c.sources, c.states = slices.Clone(sources), map[string]*sourceState{}
	for _, s := range sources {
		info := s.Info()
		if info.Name == "" || info.Name == Auto || c.states[info.Name] != nil {
			return fmt.Errorf("forecast: Config.Sources has a source named %q; each needs a name of its own", info.Name)
		}
		limits, err := cfg.Limits[info.Name].resolve(s, c.callsPerDay)
		if err != nil {
			return fmt.Errorf("forecast: Config.Limits for %s: %w", info.Name, err)
		}
		c.states[info.Name] = newSourceState(s, limits, c.callsPerDay)
		if auto == nil && info.Name != "synthetic" {
			c.auto = append(c.auto, s)
		}
	}
	for name := range cfg.Limits {
		if _, err := c.named(name); err != nil {
			return fmt.Errorf("forecast: Config.Limits: %w", err)
		}
	}
	for _, name := range auto {
		state, err := c.named(name)
		if err != nil {
			return fmt.Errorf("forecast: Config.Auto: %w", err)
		}
		c.auto = append(c.auto, state.source)
	}
	return nil
}

// Sources returns all of [Config.Sources].
func (c *Client) Sources() []Source { return slices.Clone(c.sources) }

// Info describes the named source, if the client has it.
func (c *Client) Info(source string) (info Info, ok bool) {
	if s := c.states[source]; s != nil {
		return s.Info, true
	}
	return Info{}, false
}

// Candidates returns the sources to try for a site, in order: the one named,
// or for "" and [Auto] those that are ready and may cover the site. When there
// is none, the error says why. It makes no request.
func (c *Client) Candidates(name string, site Site) ([]Source, error) {
	choices := c.auto
	if name != "" && name != Auto {
		state, err := c.named(name)
		if err != nil {
			return nil, err
		}
		choices = []Source{state.source}
	}
	var usable []Source
	var refusals []*Error
	for _, s := range choices {
		switch info := s.Info(); {
		case info.Unavailable != "":
			refusals = append(refusals, &Error{Source: info.Name, Kind: Permanent, Detail: info.Unavailable})
		case info.Covers != nil && !info.Covers(site):
			refusals = append(refusals, &Error{Source: info.Name, Kind: NoCoverage, Detail: "does not cover " + site.String()})
		default:
			usable = append(usable, s)
		}
	}
	switch {
	case len(usable) > 0:
		return usable, nil
	case len(refusals) == 0:
		return nil, Errorf(Permanent, "%s has no source to try; name one of %s", Auto, c.names())
	}
	return nil, JoinErrors(refusals)
}

func (c *Client) named(name string) (*sourceState, error) {
	if state := c.states[name]; state != nil {
		return state, nil
	}
	return nil, Errorf(Permanent, "there is no source named %q; there are %s", textutil.Line(name, 40), c.names())
}

func (c *Client) names() string {
	names := make([]string, len(c.sources))
	for i, s := range c.sources {
		names[i] = s.Info().Name
	}
	return strings.Join(names, ", ")
}

// CallsPerDay returns the budget for checks.
func (c *Client) CallsPerDay() int { return c.callsPerDay }

// Usage returns today's state of the two budgets.
func (c *Client) Usage(ctx context.Context) (checks, lookups budget.Usage, err error) {
	now := c.clock.Now()
	if checks, err = c.checks.Usage(ctx, now); err == nil {
		lookups, err = c.lookups.Usage(ctx, now)
	}
	return checks, lookups, err
}

func (c *Client) sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	timer := c.clock.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.Chan():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// update changes a stored value atomically. change may run more than once. If it
// fails, or returns what is there, nothing is written.
func (c *Client) update(ctx context.Context, key string, change func(old []byte) (next []byte, expires time.Time, err error)) error {
	for {
		old, err := c.store.Load(ctx, key, c.clock.Now())
		if err != nil {
			return err
		}
		next, expires, err := change(old)
		if err != nil || bytes.Equal(old, next) {
			return err
		}
		swapped, err := c.store.Swap(ctx, key, old, next, c.clock.Now(), expires)
		c.updates.Add(1)
		if swapped || err != nil {
			return err
		}
	}
}

// put stores a value that is only worth a request, so a failure is only logged.
func (c *Client) put(ctx context.Context, key string, value []byte, expires time.Time) {
	now := c.clock.Now()
	old, err := c.store.Load(ctx, key, now)
	if err == nil && len(old)+len(value) > 0 {
		_, err = c.store.Swap(ctx, key, old, value, now, expires)
	}
	c.logUnshared(ctx, key, err)
}

func (c *Client) logUnshared(ctx context.Context, key string, err error) {
	if err != nil && ctx.Err() == nil {
		c.log.WarnContext(ctx, "could not share a value with other processes", "key", key, "error", err)
	}
}

// noticeEvery is how long a store remembers that a notice was given.
const noticeEvery = 10 * 365 * 24 * time.Hour

// Notice returns the named source's [Info.Notice] to the first caller on the store,
// who should show it to the operator. Every later caller gets "". If nobody has
// asked by the time a check uses the source, the client logs it.
func (c *Client) Notice(ctx context.Context, source string) string {
	s := c.states[source]
	if s == nil || s.Notice == "" || s.noticed.Load() {
		return ""
	}
	now := c.clock.Now()
	first, err := c.store.Swap(ctx, "notice/"+source, nil, []byte("given"), now, now.Add(noticeEvery))
	s.noticed.Store(err == nil)
	if !first {
		return ""
	}
	return s.Notice
}

func (c *Client) logNotice(ctx context.Context, source string) {
	if notice := c.Notice(ctx, source); notice != "" {
		c.log.WarnContext(ctx, notice, "source", source)
	}
}
