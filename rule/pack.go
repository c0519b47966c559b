package rule

import (
	"encoding/binary"
	"errors"
	"time"
)

// PackHours appends a compact form of hours to b: about a byte for each value,
// with Start to the second. It is for caches only, as it may change between versions.
//
// Each hour's start and metrics come first. Then each metric's values follow in a
// column, as differences in the largest step that divides them all.
func PackHours(b []byte, hours []Hour) []byte {
	b = binary.AppendVarint(b, int64(len(hours)))
	var start int64
	var known Metrics
	for i := range hours {
		h := &hours[i]
		b = binary.AppendVarint(b, h.Start.Unix()-start-hourSeconds)
		b = binary.AppendVarint(b, int64(h.known^known))
		b = binary.AppendVarint(b, int64(len(h.custom)))
		b = append(b, h.custom...)
		start, known = h.Start.Unix(), h.known
	}
	for m := range (MetricsIn(hours) &^ CustomMetrics).All() {
		step, last := commonStep(hours, m), int64(0)
		b = binary.AppendVarint(b, int64(step))
		for i := range hours {
			if hours[i].known.Has(m) {
				v := int64(hours[i].steps[m] / step)
				b, last = binary.AppendVarint(b, v-last), v
			}
		}
	}
	return b
}

// commonStep returns a greatest common divisor of a metric's stored values.
func commonStep(hours []Hour, m Metric) (step int32) {
	for i := range hours {
		for v := hours[i].steps[m]; step != 1 && v != 0; {
			if step != 0 && v%step == 0 {
				break
			}
			step, v = v, step%v
		}
	}
	return max(step, -step, 1)
}

var errDamagedHours = errors.New("the packed hours are damaged")

// UnpackHours reads what one call of [PackHours] wrote, and returns what follows it.
func UnpackHours(data []byte) (hours []Hour, rest []byte, err error) {
	r := unpacker{data: data}
	hours = make([]Hour, r.length())
	var start int64
	var known Metrics
	for i := range hours {
		start += r.next() + hourSeconds
		known ^= Metrics(r.next())
		n := r.length()
		hours[i] = Hour{Start: time.Unix(start, 0).UTC(), known: known, custom: customValues(r.data[:n])}
		r.data = r.data[n:]
		if known>>sourceCount != 0 || !hours[i].custom.valid() {
			return nil, nil, errDamagedHours
		}
	}
	for m := range (MetricsIn(hours) &^ CustomMetrics).All() {
		step, v, d := r.next(), int64(0), &metrics[m]
		for i := range hours {
			if hours[i].known.Has(m) {
				v += r.next() * step
				hours[i].steps[m] = int32(v)
				r.damaged = r.damaged || !d.plausible(float64(v)/d.scale)
			}
		}
	}
	if r.damaged {
		return nil, nil, errDamagedHours
	}
	return hours, r.data, nil
}

// unpacker reads numbers. Past the end of its data, they are zero.
type unpacker struct {
	data    []byte
	damaged bool
}

func (r *unpacker) next() int64 {
	v, n := binary.Varint(r.data)
	if n <= 0 {
		r.damaged = true
		return 0
	}
	r.data = r.data[n:]
	return v
}

// length reads the number of some things that take at least a byte each.
func (r *unpacker) length() int {
	n := r.next()
	if n < 0 || n > int64(len(r.data)) {
		r.damaged = true
		return 0
	}
	return int(n)
}
