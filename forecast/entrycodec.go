package forecast

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/weatherwake/weatherwake/rule"
)

// A stored entry is a line of JSON, the storedHeader, and then the hours of each of
// its series, each after its length; all compressed. A change to it needs a new
// number in [cacheKey.String].
type storedHeader struct {
	Forecast   Forecast // without its hours, or its members'
	Lengths    []int    // of each series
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
	const usualHourBytes = 72
	body := make([]byte, 0, (len(history)+e.forecast.size())*usualHourBytes)
	var hour []byte
	for _, hours := range series(&header.Forecast, &history) {
		for i := range *hours {
			hour, _ = (*hours)[i].AppendBinary(hour[:0]) // cannot fail
			body = binary.AppendUvarint(body, uint64(len(hour)))
			body = append(body, hour...)
		}
		header.Lengths = append(header.Lengths, len(*hours))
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
	all := series(&header.Forecast, &history)
	if len(all) != len(header.Lengths) || slices.Min(header.Lengths) < 0 || slices.Max(header.Lengths) > len(body) {
		return nil
	}
	for i, hours := range all {
		*hours = make([]rule.Hour, header.Lengths[i])
		for j := range *hours {
			length, n := binary.Uvarint(body)
			if n <= 0 || length > uint64(len(body)-n) || (*hours)[j].UnmarshalBinary(body[n:][:length]) != nil {
				return nil
			}
			body = body[n:][length:]
		}
	}
	e := newEntry(&header.Forecast, history, header.FreshUntil)
	e.stored = stored
	return e
}
