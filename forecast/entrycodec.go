package forecast

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/weatherwake/weatherwake/rule"
)

// A stored entry is a line of JSON, the storedHeader, and then each of its series
// packed; all compressed. A change to it needs a new number in [cacheKey.String].
type storedHeader struct {
	Forecast   Forecast // without its hours, or its members'
	FreshUntil time.Time
}

// series returns every list of hours that an entry holds.
func series(f *Forecast, history *[]rule.Hour) []*[]rule.Hour {
	all := []*[]rule.Hour{history, &f.Hours}
	for i := range f.Members {
		all = append(all, &f.Members[i].Hours)
	}
	return all
}

// encode returns nil for an entry that cannot be stored.
func (e *entry) encode() []byte {
	header, history := storedHeader{Forecast: *e.forecast, FreshUntil: e.freshUntil}, e.history
	header.Forecast.Members = slices.Clone(header.Forecast.Members)
	var body []byte
	for _, hours := range series(&header.Forecast, &history) {
		body = rule.PackHours(body, *hours)
		*hours = nil
	}
	text, err := json.Marshal(header)
	if err != nil {
		return nil
	}
	return slices.Clone(s2.Encode(nil, slices.Concat(text, []byte("\n"), body)))
}

// decodeEntry returns nil for data that it cannot read, which is then fetched anew.
func decodeEntry(stored []byte) *entry {
	data, err := s2.Decode(nil, stored)
	if err != nil {
		return nil
	}
	text, body, _ := bytes.Cut(data, []byte("\n"))
	var header storedHeader
	if json.Unmarshal(text, &header) != nil {
		return nil
	}
	var history []rule.Hour
	for _, hours := range series(&header.Forecast, &history) {
		if *hours, body, err = rule.UnpackHours(body); err != nil {
			return nil
		}
	}
	e := newEntry(&header.Forecast, history, header.FreshUntil)
	e.stored = stored
	return e
}
