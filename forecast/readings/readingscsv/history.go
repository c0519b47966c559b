package readingscsv

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/table"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

// Home Assistant's history has a row for each change of a sensor, and no units.
var historyHeader = []string{"entityid", "state", "lastchanged"}

// historyStep is how often a state that stays the same is written again.
const historyStep = 5 * time.Minute

func historyColumns(header []string) (indexes [3]int) {
	for i, name := range historyHeader {
		indexes[i] = slices.IndexFunc(header, func(heading string) bool { return squeeze(heading) == name })
	}
	return indexes
}

func isHistory(header []string) bool {
	indexes := historyColumns(header)
	return !slices.Contains(indexes[:], -1)
}

// spreadHistory rewrites a history with a column for each sensor, and with each
// state repeated until its next change.
func spreadHistory(t *table.Table) error {
	at := historyColumns(t.Header)
	var changes []change
	var sensors []string
	for _, row := range t.Rows {
		if !slices.Contains(sensors, row.Cells[at[0]]) {
			sensors = append(sensors, row.Cells[at[0]])
		}
		if len(sensors) > maxSensors {
			return fmt.Errorf("it has over %d sensors; export only those of the weather station", maxSensors)
		}
		m, err := parseTime(row.Cells[at[2]], textutil.UnknownOrder, time.UTC)
		if err != nil {
			return fmt.Errorf("line %d: the time %.40q %w", row.Line, row.Cells[at[2]], err)
		}
		changes = append(changes, change{m.first, row.Line, slices.Index(sensors, row.Cells[at[0]]), row.Cells[at[1]]})
	}
	slices.SortStableFunc(changes, func(a, b change) int { return a.at.Compare(b.at) })
	if n := len(changes); n > 0 && changes[n-1].at.Sub(changes[0].at)/historyStep > maxRows {
		return errors.New("it spans over five years; split it")
	}
	t.Header, t.Rows = slices.Concat(sensors, []string{"timestamp"}), nil
	states := make([]string, len(t.Header))
	for i, c := range changes {
		states[c.sensor] = c.state
		next := c.at.Add(time.Nanosecond)
		if i+1 < len(changes) {
			next = changes[i+1].at
		}
		for when := c.at; when.Before(next); when = when.Truncate(historyStep).Add(historyStep) {
			states[len(sensors)] = when.Format(time.RFC3339Nano)
			t.Rows = append(t.Rows, table.Row{Line: c.line, Cells: slices.Clone(states)})
		}
	}
	return nil
}

// sensorName finds the part of a sensor's id that may be a heading. Any other
// first words could be a room's, as in sensor.kitchen_humidity.
var sensorName = regexp.MustCompile(`^sensor\.(?:.*?_)??((?:outdoor|outside|wind|daily|yearly|total)_.*)$|^sensor\.(.*)$`)

// maxSensors bounds the table that a history is spread into.
const maxSensors = 20

type change struct {
	at           time.Time
	line, sensor int
	state        string
}
