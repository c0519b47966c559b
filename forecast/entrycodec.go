package forecast

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// A stored entry is a series of parts, each after its length in four bytes: a
// storedHeader in JSON, then each hour of the history and of the forecast. A
// change to it needs a new number in [cacheKey.String].
type storedHeader struct {
	Forecast       Forecast // without its hours
	History, Hours int      // how many follow
	FreshUntil     time.Time
}

const lengthBytes = 4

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
	const usualHourBytes = 64
	data := make([]byte, 0, lengthBytes+len(text)+(header.History+header.Hours)*usualHourBytes)
	data = append(binary.LittleEndian.AppendUint32(data, uint32(len(text))), text...)
	for _, hours := range [][]rule.Hour{e.history, e.forecast.Hours} {
		for i := range hours {
			at := len(data)
			if data, err = hours[i].AppendBinary(binary.LittleEndian.AppendUint32(data, 0)); err != nil {
				return nil
			}
			binary.LittleEndian.PutUint32(data[at:], uint32(len(data)-at-lengthBytes))
		}
	}
	return data
}

// decodeEntry returns nil for data that it cannot read, which is then fetched anew.
func decodeEntry(data []byte) *entry {
	var header storedHeader
	part, rest := cutPart(data)
	most := len(rest) / lengthBytes
	if json.Unmarshal(part, &header) != nil || min(header.History, header.Hours) < 0 || max(header.History, header.Hours) > most {
		return nil
	}
	history := make([]rule.Hour, header.History)
	header.Forecast.Hours = make([]rule.Hour, header.Hours)
	for _, hours := range [][]rule.Hour{history, header.Forecast.Hours} {
		for i := range hours {
			if part, rest = cutPart(rest); hours[i].UnmarshalBinary(part) != nil {
				return nil
			}
		}
	}
	e := newEntry(&header.Forecast, history, header.FreshUntil)
	e.stored = data
	return e
}

// cutPart returns nothing if data does not begin with a whole part.
func cutPart(data []byte) (part, rest []byte) {
	if len(data) < lengthBytes {
		return nil, nil
	}
	length, data := binary.LittleEndian.Uint32(data), data[lengthBytes:]
	if int64(length) > int64(len(data)) {
		return nil, nil
	}
	return data[:length], data[length:]
}
