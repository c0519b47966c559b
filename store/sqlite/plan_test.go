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
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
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
	plans := map[string]string{
		wakeByID:          id,
		wakeByKey:         "wakes_key(key=?)",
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
		allEvents:         "events_wake((wake_id,sequence,target)>(?,?,?)) " + row,
		undeliveredEvents: "events_undelivered(state=?,(wake_id,sequence,target)>(?,?,?)) " + row,
		probeEvents:       "events_due(due>?,due<?)",
		dueEvents:         "events_due(due>?,due<?) " + row,
		leaseEvents:       row + "events_due(due>?,due<?)",
		saveEvent:         "events_wake(wake_id=?,sequence=?,target=?)",
		saveOnlyEvent:     "events_wake(wake_id=?,sequence=?,target=?) events_wake(wake_id=?)",
		setHeld:           id,
		reviewBlocked:     pending + "events_undelivered(state=?,wake_id=?,sequence<?)",
		reviewHeld:        id + "events_wake(wake_id=?)",
		readCounter:       "(name=?)",
		sweepCounters:     "counters_expires(expires<?)",
		loadValue:         "values_1(key=?)",
		changeValue:       "values_1(key=?)",
		deleteValue:       "values_1(key=?)",
		sweepValues:       "values_expires(expires<?)",
	}
	const joined = "wakes_id(id=?)"
	for q, want := range map[store.Query]string{
		{}:                          "wakes_id(id<?)",
		{Reverse: true}:             "wakes_id(id>?)",
		{State: "s"}:                "wakes_state(state=?,id<?)",
		{Key: "k", Owner: "o"}:      "wakes_key(key>?,key<?) sort",
		{Owner: "o"}:                "wakes_owner(owner=?,id<?)",
		{Owner: "o", State: "s"}:    "wakes_owner_state(owner=?,state=?,id<?)",
		{Owner: "o", Soonest: true}: "wakes_owner_window(owner=?,(window_start,id)>(?,?))",
		{Soonest: true}:             "wakes_window((window_start,id)>(?,?))",
		{Tag: "t", State: "s"}:      "(tag=?,wake_id<?) " + joined,
		{Tag: "t", Owner: "o"}:      "tags_owner(owner=?,tag=?,wake_id<?) " + joined,
		{Search: "x"}:               "wakes_search(id<?)",
		{Attention: true}:           "wakes_attention(id<?)",
		{Unindexed: true}:           "wakes_unindexed(id<?)",
		{Delivery: store.Failed}:    "events_undelivered(state=?,wake_id<?) events_wake(wake_id=?) " + joined,
	} {
		q.AfterID = "a"
		from, _ := dialect.Find(rows.Search{Query: q})
		plans[`SELECT `+wakeColumns+from] = want
	}
	commonTag, _ := dialect.Find(rows.Search{Query: store.Query{Tag: "t", Soonest: true}, CommonTag: true})
	plans[`SELECT `+wakeColumns+commonTag] = "wakes_window(window_start>?) (tag=?,wake_id=?)"
	for query, want := range plans {
		if diff := cmp.Diff(strings.Fields(want), plan(t, s, query)); diff != "" {
			t.Errorf("%s\n(-want +got):\n%s", query, diff)
		}
	}
}

func plan(t *testing.T, s *Store, query string) []string {
	t.Helper()
	search := regexp.MustCompile(`^SEARCH .*? (?:INDEX \w*weatherwake_(\w+)|KEY) (\(.*\))$`)
	costly := regexp.MustCompile(`SEARCH|SCAN (weatherwake|[wte]\b)`)
	var steps []string
	step := func(rows *sql.Rows) error {
		var detail string
		err := rows.Scan(new(int), new(int), new(int), &detail)
		if m := search.FindStringSubmatch(detail); m != nil {
			steps = append(steps, m[1]+strings.ReplaceAll(m[2], " AND ", ","))
		} else if strings.Contains(detail, "TEMP B-TREE") {
			steps = append(steps, "sort")
		} else if costly.MatchString(detail) {
			steps = append(steps, detail)
		}
		return err
	}
	err := s.db.Write(t.Context(), func(tx *sqlite.Tx) error {
		return tx.Read(step, "EXPLAIN QUERY PLAN "+query, slices.Repeat([]any{1}, 13)...)
	})
	if err != nil {
		t.Fatal(err)
	}
	return steps
}
