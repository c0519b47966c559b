package observe

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/readings"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// Uploads are kept an hour to a value, and a minute to a slot, until no late one can
// change their hours. So a station's storage does not depend on how often it sends.
const (
	oldestUpload = 7 * day
	keepUploads  = 26 * time.Hour // after the last upload to the same hour

	// mostAhead is how far a console's clock may run ahead.
	mostAhead = 10 * time.Minute
)

// slotMetrics are the values that a slot holds, in its stored order.
var slotMetrics = [...]rule.Metric{
	rule.WindGust, rule.WindSpeed, rule.WindDirection, rule.Temperature, rule.Humidity,
	rule.DewPoint, rule.SolarRadiation, rule.UVIndex, rule.Pressure, rule.SoilTemperature,
}

// slot is the last reading of a minute, with the minute's highest gust. Its layout is stored.
type slot struct {
	Second uint16 // from the start of its hour, 1 to 3600
	Counts readings.Count
	Gauge  int32                   // in thousandths, as are the values
	Values [len(slotMetrics)]int32 // missing is the least int32
}

const missing = math.MinInt32

// uploadHour returns the hour that holds a reading. One that is on the hour ends the hour before.
func uploadHour(at time.Time) time.Time { return at.Add(-time.Second).Truncate(time.Hour) }

func (k stationKey) uploads(hour time.Time) string {
	return string(k) + "/uploads/" + hour.UTC().Format("2006-01-02T15")
}

func slotOf(r readings.Reading) slot {
	s := slot{
		Second: uint16(r.Time().Sub(uploadHour(r.Time())) / time.Second), Counts: r.Gauge.Counts,
		Gauge: int32(math.Round(r.Gauge.MM * 1000)),
	}
	for i, m := range slotMetrics {
		s.Values[i] = missing
		if v, ok := r.Values.Value(m); ok {
			s.Values[i] = int32(math.Round(v * 1000))
		}
	}
	return s
}

func (s slot) reading(hour time.Time) readings.Reading {
	r := readings.Reading{Gauge: readings.Gauge{Counts: s.Counts, MM: float64(s.Gauge) / 1000}}
	r.Values.Start = hour.Add(time.Duration(s.Second) * time.Second)
	for i, m := range slotMetrics {
		r.Values.Set(m, float64(s.Values[i])/1000) // a missing value is out of every range
	}
	return r
}

func decodeSlots(data []byte) []slot {
	slots := make([]slot, len(data)/binary.Size(slot{}))
	_, _ = binary.Decode(data, binary.LittleEndian, slots) // they fit
	return slots
}

// addSlot adds a reading to an hour's, with the same result in any order, and
// reports whether it is the last of them.
func addSlot(slots []slot, s slot) (_ []slot, isLast bool) {
	minute := func(s slot) int { return (int(s.Second) - 1) / 60 }
	isLast = len(slots) == 0 || s.Second > slots[len(slots)-1].Second
	i, found := slices.BinarySearchFunc(slots, s, func(a, b slot) int { return minute(a) - minute(b) })
	if !found {
		return slices.Insert(slots, i, s), isLast
	}
	earlier := slots[i]
	if earlier.Second > s.Second {
		earlier, s = s, earlier
	}
	for k, v := range earlier.Values {
		if s.Values[k] == missing || slotMetrics[k] == rule.WindGust {
			s.Values[k] = max(s.Values[k], v)
		}
	}
	if s.Counts < earlier.Counts {
		s.Counts, s.Gauge = earlier.Counts, earlier.Gauge
	}
	slots[i] = s
	return slots, isLast
}

// uploaded returns an instrument's readings from the start of one hour to the end of another.
func (t *Tracker) uploaded(ctx context.Context, key stationKey, first, last time.Time) (all []readings.Reading, _ error) {
	for hour := first.Add(-time.Hour); !last.IsZero() && !hour.After(last); hour = hour.Add(time.Hour) {
		data, err := t.Store.Load(ctx, keyPrefix+key.uploads(hour), t.now())
		if err != nil {
			return nil, err
		}
		for _, s := range decodeSlots(data) {
			all = append(all, s.reading(hour))
		}
	}
	return all, nil
}

// Upload stores one reading of an owner's instrument, and any hour that it completes or changes.
func (t *Tracker) Upload(ctx context.Context, owner, name string, reading readings.Reading) error {
	name, err := parseInstrument(name)
	if err != nil {
		return err
	}
	reading.Values.Start = reading.Time().UTC().Truncate(time.Second)
	key, at, now := ownKey(owner, name), reading.Time(), t.now()
	if at.Sub(now) > mostAhead || now.Sub(at) > oldestUpload {
		return spec.Invalidf("dateutc", "is %s, but the time in UTC is %s; check the console's clock and time zone",
			at.Format(time.DateTime), now.Format(time.DateTime))
	}
	r, err := load[stationRecord](ctx, t, string(key))
	if err == nil && r.Writes == 0 {
		err = t.admitInstrument(ctx, owner, key)
	}
	if err != nil {
		return err
	}
	var isLast bool
	err = t.swap(ctx, key.uploads(uploadHour(at)), now.Add(keepUploads), func(old []byte) ([]byte, error) {
		var slots []slot
		slots, isLast = addSlot(decodeSlots(old), slotOf(reading))
		return binary.Append(nil, binary.LittleEndian, slots)
	})
	if onlyFills := isLast && uploadHour(at).Equal(r.OpenHour) && at.Before(r.OpenHour.Add(time.Hour)); err == nil && !onlyFills {
		err = t.closeHours(ctx, key, name, r.OpenHour, at)
	}
	last, _ := t.looked.Get(key)
	if err != nil || len(r.Hazards) == 0 || timeutil.Recent(last, now, lookForHazardsEvery) || now.Sub(at) > time.Hour {
		return err
	}
	t.looked.Add(key, now)
	return t.alertHazards(ctx, key, r.Hazards)
}

// closeHours works out the hours around a reading that is late or opens a new hour,
// with the one that was open before. It stores those that have ended.
func (t *Tracker) closeHours(ctx context.Context, key stationKey, name string, wasOpen, at time.Time) error {
	hour := at.Truncate(time.Hour)
	open := timeutil.Later(wasOpen, hour)
	wanted := []time.Time{hour.Add(-time.Hour), hour, hour.Add(time.Hour)}
	if !wasOpen.IsZero() && wasOpen.Before(wanted[0]) {
		wanted = append(wanted, wasOpen, wasOpen.Add(time.Hour))
	}
	m := forecast.Measurements{Station: forecast.Station{ID: name}}
	for _, start := range wanted {
		if !start.Before(open) {
			continue
		}
		around, err := t.uploaded(ctx, key, start, start.Add(time.Hour))
		if err != nil {
			return err
		}
		hours, _ := readings.Hours(around, readings.Live)
		m.Hours = append(m.Hours, slices.DeleteFunc(hours, func(o forecast.Observation) bool { return !o.Hour.Start.Equal(start) })...)
	}
	stored, err := t.storeHours(ctx, key, m)
	if err == nil && open.After(wasOpen) {
		err = t.updateRecord(ctx, key, func(r *stationRecord) { r.OpenHour = timeutil.Later(r.OpenHour, open) })
	}
	// A day is learned once, so its last hour waits a while for readings that are late.
	if err != nil || !open.After(wasOpen) || open.Hour() != 1 && open.Sub(wasOpen) == time.Hour {
		return err
	}
	stored.firstDay = timeutil.Earlier(cmp.Or(wasOpen, open), open.Add(-day)).Truncate(day)
	return t.teach(ctx, key, stored, timeutil.Earlier(open, t.now()))
}
