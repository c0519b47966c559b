package forecast

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// Observer is a service that tells what weather stations measured. It must be
// safe for concurrent use, and should pass the suite in package sourcetest.
//
// Its methods make every request through up. A failure is an [*Error], or the
// error that up returned.
type Observer interface {
	// Info describes the service. Its Horizon is how far back it reaches.
	Info() Info

	// Stations returns the stations that are now reporting inside a box, or none
	// if the service cannot search.
	Stations(ctx context.Context, up *Upstream, southWest, northEast Site) ([]Station, error)

	// Measurements returns what a station, named by its ICAO id, measured in the
	// hours that start at or after from and end at or before until. It may return
	// more. A silent or unknown station has no hours, and is not an error.
	Measurements(ctx context.Context, up *Upstream, station string, from, until time.Time) (Measurements, error)
}

// Station is a weather station.
type Station struct {
	ID        string   `json:"id"`                    // its ICAO id, such as "KJFK"
	Name      string   `json:"name,omitempty"`        // such as "New York/JF Kennedy Intl, NY, US"
	Site      *Site    `json:"location,omitempty"`    // nil if unknown
	Elevation *float64 `json:"elevation_m,omitempty"` // in metres; nil if unknown
}

// Measurements are the hours that one station measured.
type Measurements struct {
	Station Station       `json:"station"`
	Hours   []Observation `json:"hours"` // ascending; there may be gaps
}

// observerSource lets an observer have the slots, pacing and back-off of a source.
type observerSource struct{ Observer }

func (observerSource) Fetch(context.Context, *Upstream, Request) (*Forecast, error) {
	return nil, Errorf(Permanent, "an observer has no forecasts")
}

func (c *Client) setObservers(observers []Observer) error {
	c.observers, c.observerStates = slices.Clone(observers), map[string]*sourceState{}
	for _, o := range observers {
		name := o.Info().Name
		if name == "" || c.states[name] != nil || c.observerStates[name] != nil {
			return fmt.Errorf("forecast: Config.Observers has an observer named %q; no other observer or source may share it", name)
		}
		limits, err := Limits{}.resolve(observerSource{o}, 0)
		if err != nil {
			return fmt.Errorf("forecast: Config.Observers: %s: %w", name, err)
		}
		c.observerStates[name] = newSourceState(observerSource{o}, limits, 0)
	}
	return nil
}

// Observers returns all of [Config.Observers].
func (c *Client) Observers() []Observer { return slices.Clone(c.observers) }

func (c *Client) askObserver(ctx context.Context, o Observer, t *tally, ask func(*Upstream) error) error {
	state := c.observerStates[o.Info().Name]
	if state == nil {
		return Errorf(Permanent, "the client has no observer named %q", o.Info().Name)
	}
	return c.call(ctx, state, t, ask)
}

// Stations returns the stations that are reporting inside a box, from the first
// observer that finds any. It spends the budget for lookups. An error is an [*Error].
func (c *Client) Stations(ctx context.Context, southWest, northEast Site) (found []Station, err error) {
	for _, o := range c.observers {
		err = c.askObserver(ctx, o, &tally{lookup: true, observing: true}, func(up *Upstream) (err error) {
			found, err = o.Stations(ctx, up, southWest, northEast)
			return err
		})
		if err != nil || len(found) > 0 {
			break
		}
	}
	return found, err
}

// Measurements returns what a station measured in the hours that start at or
// after from, and that ended by until and by now. It spends the budget for
// lookups. An error is an [*Error].
func (c *Client) Measurements(ctx context.Context, o Observer, station string, from, until time.Time) (Measurements, error) {
	return c.measure(ctx, o, &tally{lookup: true, observing: true}, station, from, until)
}

// MeasurementsFor is like [Client.Measurements], for a query that cannot be answered
// without them. It spends the budget that the query's forecast would.
func (c *Client) MeasurementsFor(ctx context.Context, q Query, o Observer, station string, from, until time.Time) (Measurements, error) {
	return c.measure(ctx, o, &tally{lookup: q.Preview, share: q.Share}, station, from, until)
}

func (c *Client) measure(ctx context.Context, o Observer, t *tally, station string, from, until time.Time) (m Measurements, err error) {
	if now := c.clock.Now(); until.After(now) {
		until = now
	}
	err = c.askObserver(ctx, o, t, func(up *Upstream) (err error) {
		m, err = o.Measurements(ctx, up, station, from, until)
		return err
	})
	if err != nil {
		return Measurements{}, err
	}
	m.Station.ID = station
	m.Hours = slices.DeleteFunc(slices.Clone(m.Hours), func(o Observation) bool {
		return o.Hour.Start.Before(from) || o.Hour.Start.Add(time.Hour).After(until)
	})
	slices.SortStableFunc(m.Hours, func(a, b Observation) int { return a.Hour.Start.Compare(b.Hour.Start) })
	return m, nil
}
