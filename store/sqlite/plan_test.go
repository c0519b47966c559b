package sqlite

import (
	"database/sql"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/internal/sqlite"
)

// Each query must search these indexes by these columns, and neither scan nor
// sort anything else.
func TestPlans(t *testing.T) {
	const row, id, pending = "(rowid=?) ", "wakes_id(id=?) ", "events_undelivered(state=?,wake_id=?) "
	const prunable = "wakes_prunable(settled_at<?) "
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "wakes.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for query, want := range map[string]string{
		wakeByID:          id,
		wakeByKey:         "wakes_key(key=?)",
		listWakes:         "wakes_id(id<?)",
		listWakesInState:  "wakes_state(state=?,id<?)",
		countWakes:        "wakes_state(state=?)",
		probeWakes:        "wakes_due(due<?)",
		dueWakes:          "wakes_due(due<?)",
		leaseWakes:        row + "wakes_due(due<?)",
		rescheduleWake:    id,
		saveWake:          id,
		pruneBodies:       row + "events_wake(wake_id=?) " + prunable,
		pruneEvents:       "events_wake(wake_id=?) " + prunable,
		pruneWakes:        row + prunable,
		eventsOfWake:      "events_wake(wake_id=?) " + row,
		allEvents:         "events_wake((wake_id,sequence)>(?,?)) " + row,
		undeliveredEvents: "events_undelivered(state=?,(wake_id,sequence)>(?,?)) " + row,
		probeEvents:       "events_due(due<?)",
		dueEvents:         "events_due(due<?) " + row,
		leaseEvents:       row + "events_due(due<?)",
		saveEvent:         "events_wake(wake_id=?,sequence=?)",
		saveOnlyEvent:     "events_wake(wake_id=?,sequence=?) events_wake(wake_id=?,sequence>?)",
		setHeld:           id,
		reviewBlocked:     pending + pending,
		reviewHeld:        id + "events_wake(wake_id=?)",
		readCounter:       "(name=?)",
		sweepCounters:     "counters_expires(expires<?)",
		loadValue:         "values_1(key=?)",
		deleteValue:       "values_1(key=?)",
		sweepValues:       "values_expires(expires<?)",
	} {
		if diff := cmp.Diff(strings.Fields(want), plan(t, s, query)); diff != "" {
			t.Errorf("%s\n(-want +got):\n%s", query, diff)
		}
	}
}

func plan(t *testing.T, s *Store, query string) []string {
	t.Helper()
	search := regexp.MustCompile(`^SEARCH .*? (?:INDEX \w*weatherwake_(\w+)|KEY) (\(.*\))$`)
	costly := regexp.MustCompile(`SEARCH|SCAN weatherwake|TEMP B-TREE`)
	var steps []string
	step := func(rows *sql.Rows) error {
		var detail string
		err := rows.Scan(new(int), new(int), new(int), &detail)
		if m := search.FindStringSubmatch(detail); m != nil {
			steps = append(steps, m[1]+strings.ReplaceAll(m[2], " AND ", ","))
		} else if costly.MatchString(detail) {
			steps = append(steps, detail)
		}
		return err
	}
	err := s.db.Write(t.Context(), func(tx *sqlite.Tx) error {
		return tx.Read(step, "EXPLAIN QUERY PLAN "+query, slices.Repeat([]any{1}, 9)...)
	})
	if err != nil {
		t.Fatal(err)
	}
	return steps
}
