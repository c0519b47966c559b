package confidence

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/fxamacker/cbor/v2"
)

// A stored learner is its version in one byte, and then its state in CBOR.
const learnerVersion = 2

var errDamagedLearner = errors.New("what was learned of the site is damaged")

// The options are valid, and they write a zero in three bytes.
var learnerEncoding, _ = cbor.EncOptions{ShortestFloat: cbor.ShortestFloat16}.EncMode()

// MarshalBinary returns the learner in a versioned form. That is under 100 KiB
// as a rule, and grows by up to 16 KiB for each day that five models' forecasts
// wait for a silent station, for at most 12 days.
func (l *Learner) MarshalBinary() ([]byte, error) {
	data, err := learnerEncoding.Marshal(&l.state)
	return append([]byte{learnerVersion}, data...), err
}

// UnmarshalBinary reads what MarshalBinary wrote, in this version or an earlier
// one. After an error the learner is as it was.
func (l *Learner) UnmarshalBinary(data []byte) error {
	var read Learner
	err := errDamagedLearner
	switch {
	case len(data) == 0:
	case data[0] > learnerVersion:
		return fmt.Errorf("what was learned of the site is of version %d, and this program reads up to version %d; upgrade it",
			data[0], learnerVersion)
	case data[0] == learnerVersion:
		err = cbor.Unmarshal(data[1:], &read.state)
	case data[0] == 1:
		read.state, err = readVersion1(data[1:])
	}
	if err != nil || !read.state.wellFormed() || read.Model(builtInBasis).file.check() != nil {
		return errDamagedLearner
	}
	*l = read
	return nil
}

func (s *learnerState) wellFormed() bool {
	fits := func(s sums) bool { return len(s.Products) == triangle(len(s.Targets)) }
	malformed := func(v evidence) bool { return !fits(v.Bias) || !fits(v.Spread) || len(v.Members) > maxMembers }
	return fits(s.Gauge.Held) && len(s.Snapshots) <= maxSnapshots && !slices.ContainsFunc(s.Evidence[:], malformed)
}

// Version 1 is these structures as encoding/binary lays them out: a state, and
// then its snapshots. Its terms are the first of today's, so its sums carry over whole.
type (
	sumsV1 struct {
		Products [siteTermCountV2 * (siteTermCountV2 + 1) / 2]float64
		Targets  [siteTermCountV2]float64
	}
	stateV1 struct {
		Period, Days, DayNumber int64
		Known                   [5]hourSet
		Values                  [5][24]float64
		Evidence                [5]struct {
			Bias, Spread   sumsV1
			Counts         histogram
			Changes, Pairs float64
		}
		GaugeHeld   sumsV1
		GaugeMissed float64
		Totals      [12]dayTotal
	}
	snapshotV1 struct {
		MadeAt, First int64
		Lat, Lng      float32
		Steps         [72][7]int16
	}
)

func (s sumsV1) current() sums {
	if s == (sumsV1{}) {
		return sums{}
	}
	return sums{s.Products[:], s.Targets[:]}
}

func readVersion1(data []byte) (learnerState, error) {
	var old stateV1
	r := bytes.NewReader(data)
	if err := binary.Read(r, binary.LittleEndian, &old); err != nil {
		return learnerState{}, err
	}
	s := learnerState{
		Period: old.Period, Days: old.Days, Revision: old.Days, Day: measuredDay{Number: old.DayNumber},
		Gauge: gauge{old.GaugeHeld.current(), old.GaugeMissed}, Totals: old.Totals,
	}
	for i, v := range old.Evidence {
		s.Day.Known[i], s.Day.Low[i], s.Day.High[i] = old.Known[i], old.Values[i], old.Values[i]
		s.Evidence[i] = evidence{Bias: v.Bias.current(), Spread: v.Spread.current(), Counts: v.Counts, Changes: v.Changes, Pairs: v.Pairs}
	}
	for r.Len() > 0 {
		var taken snapshotV1
		if err := binary.Read(r, binary.LittleEndian, &taken); err != nil {
			return learnerState{}, err
		}
		hours := table{First: taken.First}
		for _, hour := range taken.Steps {
			for k, steps := range hour {
				hours.Steps[k] = append(hours.Steps[k], steps)
			}
		}
		s.Snapshots = append(s.Snapshots, snapshot{taken.First / periodSeconds, taken.MadeAt, taken.Lat, taken.Lng, hours, nil})
	}
	return s, nil
}
