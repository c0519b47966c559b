// Package lookup answers questions about the weather: where a place is, what it
// is like there now, by the hour, by the day and in the past, its warnings and
// its air quality.
//
// A [Service] picks a source, moves on to the next when one fails, caches
// answers and spends the client's lookup budget, never the one that wakes are
// checked on. Values are metric, and what is unknown stays unknown.
package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
)

// How long an answer is served again.
const (
	keepWeather = 5 * time.Minute
	keepPlaces  = 24 * time.Hour
)

// Config describes a [Service].
type Config struct {
	// Forecast holds the sources and the budget. Required.
	Forecast *forecast.Client

	// Clock defaults to the real one. It should be the client's.
	Clock clockwork.Clock
}

// Service answers lookups. It is safe for concurrent use. The slices and
// pointers in its answers are shared with its cache, and must not be changed.
//
// A failure is an [*FieldError], a [*forecast.Error] or the context's error.
type Service struct {
	client *forecast.Client
	clock  clockwork.Clock
	cache  *cache
}

// New returns the service that cfg describes. It starts nothing.
func New(cfg Config) (*Service, error) {
	if cfg.Forecast == nil {
		return nil, errors.New("lookup: Config.Forecast is required")
	}
	clock := cmp.Or(cfg.Clock, clockwork.NewRealClock())
	return &Service{client: cfg.Forecast, clock: clock, cache: newCache(clock)}, nil
}

// Sources returns the names that a [Query] can give as its Source.
func (s *Service) Sources() []string {
	names := []string{forecast.Auto}
	for _, source := range s.client.Sources() {
		names = append(names, source.Info().Name)
	}
	return names
}

// Query says where a lookup is about, and whom to ask.
type Query struct {
	forecast.Place

	// Source names one source. The default, [forecast.Auto], tries the client's
	// in order until one has what is asked for. It passes over any whose terms limit
	// what may be done with a reply ([forecast.Info.Keep]), such as Google.
	Source string

	// Timezone is the IANA zone for the answer's [Origin]. The default is the
	// place's, or else the one that the source tells.
	Timezone string
}

// sourcesFor checks and tidies q, and returns the sources to try, each of which is
// an S. topic is what is wanted of them, in words.
func sourcesFor[S any](s *Service, q *Query, topic string) ([]forecast.Source, error) {
	if err := q.Site.Validate(); err != nil {
		return nil, badField("location", "%w", err)
	}
	q.Site = feed.Rounded(q.Site)
	q.Timezone = strings.TrimSpace(q.Timezone)
	if q.Timezone != "" {
		if _, err := forecast.LoadZone(q.Timezone); err != nil {
			return nil, badField("timezone", "%w", err)
		}
	}
	q.Source = cmp.Or(strings.ToLower(strings.TrimSpace(q.Source)), forecast.Auto)

	var able []string
	for _, source := range s.client.Sources() {
		if _, ok := source.(S); ok {
			able = append(able, source.Info().Name)
		}
	}
	if len(able) == 0 {
		return nil, forecast.Errorf(forecast.Permanent, "no source that is set up has %s", topic)
	}
	if q.Source != forecast.Auto && !slices.Contains(able, q.Source) {
		return nil, badField("source", "%.40q has no %s; use %s, %s", q.Source, topic, forecast.Auto, strings.Join(able, ", "))
	}
	sources, err := s.client.Candidates(q.Source, q.Site)
	if err != nil {
		return nil, err
	}
	sources = slices.DeleteFunc(sources, func(source forecast.Source) bool {
		_, ok := source.(S)
		return !ok || q.Source == forecast.Auto && source.Info().Keep > 0
	})
	if len(sources) == 0 {
		const text = "no coverage: no source that %s tries has %s for %s; sources that have %[2]s for some places are %[4]s"
		return nil, forecast.Errorf(forecast.NoCoverage, text, forecast.Auto, topic, q.Site, strings.Join(able, ", "))
	}
	return sources, nil
}

// shortfall ranks the answers to one question. Zero is all that was asked for,
// and more is worse.
type shortfall int64

// noValues is the shortfall of an answer with no values.
const noValues shortfall = math.MaxInt64

// staleness is the shortfall of a report from the given time.
func (s *Service) staleness(t time.Time) shortfall {
	return shortfall(max(0, s.clock.Since(t)-staleAfter))
}

// bestAnswer returns the first answer with no shortfall, or else the one with the
// least. A source that failed where another answered is a last resort for a
// while, so that a cached answer does not wait on a source that is down.
func bestAnswer[T any](ctx context.Context, s *Service, key string, sources []forecast.Source,
	ask func(forecast.Source) (T, shortfall, error),
) (none T, _ error) {
	failedKey := func(source string) string { return "failed/" + source + "/" + key }
	notFailing := func(info forecast.Info) bool {
		_, failed := s.cache.get(failedKey(info.Name))
		return !failed
	}
	var (
		best     *T
		least    shortfall
		failures []*forecast.Error
	)
	for _, source := range prefer(sources, notFailing) {
		if best != nil && (least == 0 || !notFailing(source.Info())) {
			break
		}
		answer, short, err := ask(source)
		switch failure, ok := errors.AsType[*forecast.Error](err); {
		case err == nil:
			if best == nil || short < least {
				best, least = &answer, short
			}
		case ctx.Err() != nil:
			return none, ctx.Err()
		case !ok:
			return none, err
		default:
			failures = append(failures, failure)
		}
	}
	if best == nil {
		return none, forecast.JoinErrors(failures)
	}
	for _, failure := range failures {
		s.cache.put(failedKey(failure.Source), entry{expires: s.clock.Now().Add(keepWeather)})
	}
	return *best, nil
}

// prefer moves the sources that are wanted to the front, keeping their order.
func prefer(sources []forecast.Source, wanted func(forecast.Info) bool) []forecast.Source {
	var front, back []forecast.Source
	for _, source := range sources {
		if wanted(source.Info()) {
			front = append(front, source)
		} else {
			back = append(back, source)
		}
	}
	return append(front, back...)
}

// answer is what a source gives for a lookup.
type answer[T any] interface {
	*T
	origin() *Origin
	size() int // roughly, in bytes
}

// request returns a copy of the source's cached answer under key, or else of one
// from ask, with its origin completed for the query.
func request[T any, A answer[T]](
	ctx context.Context, s *Service, source forecast.Source, q Query, key string, keep time.Duration,
	ask func(*forecast.Upstream) (A, error),
) (found T, _ error) {
	info := source.Info()
	cached, err := load(ctx, s.cache, info.Name+"/"+key, nil, func(*T) (e entry, err error) {
		err = s.client.Lookup(ctx, source, func(up *forecast.Upstream) error {
			fetched, err := ask(up)
			if err == nil {
				fetched.origin().AsOf = up.Now()
				e = entry{value: (*T)(fetched), bytes: fetched.size(), expires: up.Now().Add(keep), forget: info.Keep}
			}
			return err
		})
		return e, err
	})
	if err != nil {
		return found, err
	}
	found = *cached
	origin := A(&found).origin()
	*origin = q.complete(source, *origin)
	return found, nil
}

// complete fills in what a source left out of an answer's origin, and puts the query's zone first.
func (q Query) complete(source forecast.Source, told Origin) Origin {
	info := source.Info()
	return Origin{
		Zone: feed.Zone(q.Timezone, q.Zone, told.Zone), AsOf: told.AsOf.UTC(),
		Source: info.Name, Attribution: cmp.Or(told.Attribution, info.Attribution),
	}
}

func originOf(f *forecast.Forecast) Origin {
	return Origin{Zone: f.Zone, Attribution: f.Attribution, AsOf: f.FetchedAt}
}

// MaxDays is the most days of forecast that can be asked for.
const MaxDays = 16

// FieldError reports bad input. No request was made.
type FieldError struct {
	Field string // its name in JSON, such as "start_date"
	Err   error  // what is wrong, and what would be accepted
}

// Error names the field and the fault.
func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }

// Unwrap returns the fault.
func (e *FieldError) Unwrap() error { return e.Err }

func badField(field, format string, args ...any) error {
	return &FieldError{field, fmt.Errorf(format, args...)}
}

// unusable is the failure of a source whose reply cannot answer the question.
func unusable(source forecast.Source, format string, args ...any) error {
	err := forecast.Errorf(forecast.Transient, format, args...)
	err.Source = source.Info().Name
	return err
}
