package rule

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
)

// maxCustomMetrics bounds the metrics that sources declare themselves, and the
// values of them in an [Hour].
const maxCustomMetrics = 64

// customID is the Metric of every definition that a source declares.
const customID Metric = 63

var customName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)

// reservedWords have a meaning in the grammar, or in an hour's JSON.
var reservedWords = []string{"sum", "or", "in", "not", "not_in", "during", "missing", "start", "end"}

// ValidateCustom returns an error unless every Info can declare a metric of a
// source's own, such as
//
//	rule.Info{Name: "lightning_distance_km", Unit: "km", Min: 0, Max: 500}
//
// Name is up to 64 lower-case letters, digits and underscores, and is no
// built-in metric's. Min is below Max, and both are within a million of zero.
// Kind is [Number], the default, or [Amount]. Unit, Word and Meaning are only
// shown, and the other fields are not read. A name may be declared twice, as
// by two sources, if both declarations agree.
func ValidateCustom(declared []Info) error {
	_, err := defineCustom(declared)
	return err
}

func defineCustom(declared []Info) (defined []*definition, err error) {
	for _, info := range declared {
		kind := cmp.Or(info.Kind, Number)
		d := &definition{
			row: row{
				stem: info.Name, kind: kind, min: info.Min, max: info.Max,
				notable: (info.Max - info.Min) / 50, word: cmp.Or(info.Word, info.Name),
			},
			id: customID, name: info.Name, symbol: info.Unit, inputs: CustomMetrics, scale: defaultScale,
		}
		earlier := slices.IndexFunc(defined, func(other *definition) bool { return other.name == d.name })
		switch {
		case !validCustomName(d.name):
			return nil, fmt.Errorf("metric %.80q: the name must be up to 64 lower-case letters, digits and underscores, "+
				"and not that of a built-in metric or a word of the grammar", d.name)
		case kind != Number && kind != Amount:
			return nil, fmt.Errorf("metric %s: Kind must be %q or %q, not %q", d.name, Number, Amount, kind)
		case !(-maxNumber <= d.min && d.min < d.max && d.max <= maxNumber):
			return nil, fmt.Errorf("metric %s: Min must be below Max, and both within %d of zero; they are %v and %v",
				d.name, maxNumber, d.min, d.max)
		case earlier < 0:
			defined = append(defined, d)
		case defined[earlier].row != d.row || defined[earlier].symbol != d.symbol:
			return nil, fmt.Errorf("metric %s is declared twice, in different ways", d.name)
		}
	}
	if len(defined) > maxCustomMetrics {
		return nil, fmt.Errorf("at most %d metrics can be declared, not %d", maxCustomMetrics, len(defined))
	}
	return defined, nil
}

func validCustomName(name string) bool {
	_, builtIn := metricUnits[name]
	return !builtIn && customName.MatchString(name) && !slices.Contains(reservedWords, name)
}

// custom returns the metrics of a source's own that the rule reads.
func (r *Rule) custom() (read []*definition) {
	for i := range r.tests {
		if d := r.tests[i].metric; d.id == customID {
			read = append(read, d)
		}
	}
	return read
}

// Reads returns the names of the metrics that the rules read, as the rules
// spell them, such as "wind_gust_mph". Each comes once, in the order of the rules.
func (s *Set) Reads() (names []string) {
	for i := range s.rules {
		for _, t := range s.rules[i].tests {
			if name := t.metricUnit.String(); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// SetCustom stores v, rounded to a millionth, for a metric that the source
// declares. NaN, or a value outside the declared range, makes it missing. A
// name that [ValidateCustom] would refuse is ignored.
func (h *Hour) SetCustom(m Info, v float64) {
	var kept customValues
	count := 0
	for name, old := range h.Custom() {
		if name != m.Name {
			kept, count = kept.with(name, old), count+1
		}
	}
	if v = roundTo(v, 6); v >= m.Min && v <= m.Max && math.Abs(v) <= maxNumber && count < maxCustomMetrics && validCustomName(m.Name) {
		kept = kept.with(m.Name, v)
	}
	h.custom = kept
}

// Custom yields the values of a source's own metrics, in the order of their names.
func (h *Hour) Custom() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for rest := h.custom; rest != ""; {
			var name string
			var v float64
			if name, v, rest = rest.cut(); !yield(name, v) {
				return
			}
		}
	}
}

// customValues holds, for each metric in the order of names, a byte with the
// length of the name, the name, and the bits of the value. As a string, it
// leaves an Hour comparable and safe to copy.
type customValues string

const valueBytes = 8

// cut returns the first entry and the rest.
func (c customValues) cut() (name string, v float64, rest customValues) {
	end := 1 + int(c[0])
	bits := binary.LittleEndian.Uint64([]byte(c[end : end+valueBytes]))
	return string(c[1:end]), math.Float64frombits(bits), c[end+valueBytes:]
}

func (c customValues) value(name string) (float64, bool) {
	for c != "" {
		var found string
		var v float64
		if found, v, c = c.cut(); found == name {
			return v, true
		}
	}
	return 0, false
}

// with adds an entry for a name that has none.
func (c customValues) with(name string, v float64) customValues {
	after := c
	for after != "" {
		next, _, rest := after.cut()
		if next > name {
			break
		}
		after = rest
	}
	entry := binary.LittleEndian.AppendUint64(append([]byte{byte(len(name))}, name...), math.Float64bits(v))
	return c[:len(c)-len(after)] + customValues(entry) + after
}

// valid reports whether bytes that were read back are as SetCustom leaves them.
func (c customValues) valid() bool {
	for previous := ""; c != ""; {
		if len(c) < 1+int(c[0])+valueBytes {
			return false
		}
		name, v, rest := c.cut()
		if name <= previous || !validCustomName(name) || !(math.Abs(v) <= maxNumber) {
			return false
		}
		previous, c = name, rest
	}
	return true
}
