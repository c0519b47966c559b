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
//
// A new extension needs no new format. Format 1 had none, and formats 1 and 2 had
// an [oldWindows] in place of the list of announcements.
const format = 3

func pack(w *Wake) ([]byte, error) {
	const usualSize = 320
	c := codec{data: append(make([]byte, 0, usualSize), format)}
	c.fixed(w, nil)
	c.extensions(w, nil)
	return c.data, c.err
}

func unpack(body []byte, w *Wake) error {
	switch {
	case len(body) == 0 || body[0] == 0:
		return errDamaged
	case body[0] > format:
		return fmt.Errorf("its format is %d, and this version reads up to %d; upgrade WeatherWake", body[0], format)
	}
	c := codec{data: body[1:], reading: true}
	var old *oldWindows
	if body[0] < format {
		old = new(oldWindows)
		defer old.convert(w)
	}
	c.fixed(w, old)
	if body[0] > 1 {
		c.extensions(w, old)
		// Deciding without the field could send an event that its owner ruled out.
		if tag, _ := binary.Uvarint(c.data); tag > 0 {
			return fmt.Errorf("it has field %d, which this version does not know, so it is left to a newer worker; upgrade WeatherWake",
				tag)
		}
	}
	if len(c.data) > 0 {
		return errDamaged
	}
	return c.err
}

// fixed lays out the fields that every body has. old is nil but for an old format.
func (c *codec) fixed(w *Wake, old *oldWindows) {
	c.plan(&w.Plan)
	c.state(&w.State, old)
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

func (c *codec) state(s *decision.State, old *oldWindows) {
	c.int(&s.Sequence)
	c.int(&s.Checks)
	c.int(&s.Calls)
	c.lastForecast(&s.LastForecast)
	packOptional(c, &s.Error, c.checkError)
	c.int(&s.Failures)
	packOptional(c, &s.Expected, c.window)
	c.int(&s.Streak)
	c.time(&s.CountedAt)
	if old != nil {
		packOptional(c, &old.chance, c.float)
		c.string(&s.Basis)
		packList(c, &old.runs, c.window)
	} else {
		c.string(&s.Basis)
		packList(c, &s.Announced, c.announcement)
	}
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

func (c *codec) announcement(a *decision.Announcement) {
	c.window(&a.Window)
	packOptional(c, &a.Chance, c.float)
	c.bool(&a.Watched)
	if c.has(a.Depth != 0) {
		c.float(&a.Depth)
	}
	packList(c, &a.Told, c.string)
	packOptional(c, &a.MovedFrom, func(l *webhook.Location) {
		c.float(&l.Latitude)
		c.float(&l.Longitude)
	})
}
