package forecast

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// A stored entry is a storedHeader in JSON, after its length, and then each hour
// of the history and of the forecast. A change to it needs a new number in
// [cacheKey.String].
type storedHeader struct {
	Forecast       Forecast // without its hours
	History, Hours int      // how many follow
	FreshUntil     time.Time
}

// encode returns nil for an entry that cannot be stored.
func (e *entry) encode() []byte {
	header := storedHeader{*e.forecast, len(e.history), len(e.forecast.Hours), e.freshUntil}
	header.Forecast.Hours = nil
	if metres := header.Forecast.Elevation; metres != nil && (math.IsNaN(*metres) || math.IsInf(*metres, 0)) {
		header.Forecast.Elevation = nil // JSON has no such numbers
	}
	text, err := json.Marshal(header)
	if err != nil {
		return nil
	}
	const usualHourBytes = 48
	data := make([]byte, 0, binary.MaxVarintLen32+len(text)+(header.History+header.Hours)*usualHourBytes)
	data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
	var hour []byte
	var deltas deltaCoder
	for _, hours := range [][]rule.Hour{e.history, e.forecast.Hours} {
		for i := range hours {
			if hour, err = hours[i].AppendBinary(hour[:0]); err != nil {
				return nil
			}
			data = deltas.append(data, hour)
		}
	}
	return data
}

// decodeEntry returns nil for data that it cannot read, which is then fetched anew.
func decodeEntry(data []byte) *entry {
	length, n := binary.Uvarint(data)
	if n <= 0 || length > uint64(len(data)-n) {
		return nil
	}
	var header storedHeader
	text, rest := data[n:][:length], data[n:][length:]
	if json.Unmarshal(text, &header) != nil || min(header.History, header.Hours) < 0 || max(header.History, header.Hours) > len(rest) {
		return nil
	}
	history := make([]rule.Hour, header.History)
	header.Forecast.Hours = make([]rule.Hour, header.Hours)
	var hour []byte
	var deltas deltaCoder
	for _, hours := range [][]rule.Hour{history, header.Forecast.Hours} {
		for i := range hours {
			if hour, rest = deltas.cut(rest); hours[i].UnmarshalBinary(hour) != nil {
				return nil
			}
		}
	}
	e := newEntry(&header.Forecast, history, header.FreshUntil)
	e.stored = data
	return e
}
