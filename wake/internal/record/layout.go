package record

import (
	"encoding/binary"
	"fmt"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// A body is its format's number, then the fixed fields below, then any
// extensions. It is packed because every check reads and writes it, and JSON
// would cost more than the decision does.
const (
	// fixedFormat has no extensions. It is only read.
	fixedFormat = 1
	// extendedFormat may have some. A new extension needs no new format.
	extendedFormat = 2
)

func pack(w *Wake) ([]byte, error) {
	const usualSize = 320
	c := codec{data: append(make([]byte, 0, usualSize), extendedFormat)}
	c.fixed(w)
	c.extensions(w)
	return c.data, c.err
}

func unpack(body []byte, w *Wake) error {
	switch {
	case len(body) == 0 || body[0] == 0:
		return errDamaged
	case body[0] > extendedFormat:
		return fmt.Errorf("its format is %d, and this version reads up to %d; upgrade WeatherWake", body[0], extendedFormat)
	}
	c := codec{data: body[1:], reading: true}
	c.fixed(w)
	if body[0] == extendedFormat {
		c.extensions(w)
		// Deciding without the field could send an event that its owner ruled out.
		if tag, _ := binary.Uvarint(c.data); tag > 0 {
			return fmt.Errorf("it has field %d, which this version does not know, so it is left to a newer worker; upgrade WeatherWake", tag)
		}
	}
	if len(c.data) > 0 {
		return errDamaged
	}
	return c.err
}

// fixed is the layout of format 1. It is released, and never changes.
func (c *codec) fixed(w *Wake) {
	c.plan(&w.Plan)
	c.state(&w.State)
	packOptional(c, &w.Misses.Closest, func(m *webhook.Miss) { packJSON(c, m) })
	packList(c, &w.Misses.Unreached, c.string)
}

func (c *codec) plan(p *decision.Plan) {
	c.float(&p.Site.Lat)
	c.float(&p.Site.Lng)
	packList(c, &p.Rules, c.string)
	c.int(&p.ForHours)
	c.time(&p.ExpiresAt)
	c.int(&p.LeadHours)
	c.int(&p.Confirmations)
	c.string(&p.Source)
	c.string(&p.Timezone)
	c.time(&p.NotBefore)
	c.int(&p.MinNoticeHours)
	c.bool(&p.Watch)
	c.bool(&p.Repeat)
	c.float(&p.Confidence)
	c.bool(&p.RequireConfidence)
	c.float(&p.WithinHours)
	c.string(&p.Label)
	packText(c, &p.Resume)
	c.time(&p.CreatedAt)
}

func (c *codec) state(s *decision.State) {
	c.int(&s.Sequence)
	c.int(&s.Checks)
	c.int(&s.Calls)
	c.lastForecast(&s.LastForecast)
	packOptional(c, &s.Error, c.checkError)
	c.int(&s.Failures)
	packOptional(c, &s.Window, c.window)
	c.int(&s.Streak)
	c.time(&s.CountedAt)
	packOptional(c, &s.Chance, c.float)
	c.string(&s.Basis)
	packList(c, &s.Announced, c.window)
	packList(c, &s.Sightings, c.sighting)
	packText(c, &s.Reason)
}

func (c *codec) lastForecast(f *decision.LastForecast) {
	c.time(&f.CheckedAt)
	c.string(&f.Source)
	c.string(&f.Zone)
	c.time(&f.IssuedAt)
	c.time(&f.FetchedAt)
	c.time(&f.LastStart)
}

func (c *codec) checkError(e *spec.CheckError) {
	c.time(&e.At)
	c.string(&e.Kind)
	c.string(&e.Message)
}

func (c *codec) window(w *rule.Window) {
	c.time(&w.Start)
	c.time(&w.End)
	c.time(&w.ClearUntil)
}

func (c *codec) sighting(s *spec.Sighting) {
	c.time(&s.At)
	c.time(&s.Start)
}
