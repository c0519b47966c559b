package sqlite

import (
	"database/sql"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store"
)

// Each query must search these indexes by these columns, and neither scan nor
// sort anything else.
func TestPlans(t *testing.T) {
	const row, id, pending = "(rowid=?) ", "wakes_id(id=?) ", "events_undelivered(state=?,wake_id=?) "
	const site = "sites_key(key=?) "
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "wakes.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	plans := map[string]string{
		wakeByID:          id + site,
		wakeByKey:         "wakes_key(key=?) " + site,
		unfiledWakes:      "wakes_site(site=?) " + site,
		probeSites:        "sites_due(due<?) wakes_due(due<?) " + site,
		bringForward:      "wakes_due(due<?) " + site,
		selectSites:       "sites_due(due<?) wakes_site(site=?,<expr><?)",
		leaseSites:        site,
		wakesOfSites:      row + "wakes_site(site=?,<expr><?)",
		saveSite:          site,
		deleteSite:        site,
		saveBody:          id,
		saveWake:          id,
		prunableWakes:     "wakes_settled(settled_at<?) events_wake(wake_id=?)",
		deleteWake:        id + "events_wake(wake_id=?)",
		deleteEvents:      "events_wake(wake_id=?)",
		pruneEvents:       row + "events_ended(state=?,created_at<?)",
		loadValues:        "values_1(key=?)",
		listKeys:          "values_1(key>?,key<?)",
		eventsOfWake:      "events_wake(wake_id=?,sequence>?) " + row,
		allEvents:         "events_wake((wake_id,sequence,target)>(?,?,?)) " + row,
		undeliveredEvents: "events_undelivered(state=?,(wake_id,sequence,target)>(?,?,?)) " + row,
		probeEvents:       "events_due(due>?,due<?)",
		dueEvents:         "events_due(due>?,due<?) " + row,
		leaseEvents:       row + "events_due(due>?,due<?)",
		saveEvent:         "events_wake(wake_id=?,sequence=?,target=?)",
		reviewBlocked:     pending + "events_undelivered(state=?,wake_id=?,sequence<?)",
		readCounter:       "(name=?)",
		sweepCounters:     "counters_expires(expires<?)",
		loadValue:         "values_1(key=?)",
		changeValue:       "values_1(key=?)",
		deleteValue:       "values_1(key=?)",
		sweepValues:       "values_expires(expires<?)",
	}
	const joined = "wakes_id(id=?)"
	for q, want := range map[store.Query]string{
		{}:                            "wakes_id(id<?)",
		{Reverse: true}:               "wakes_id(id>?)",
		{State: "s"}:                  "wakes_state(state=?,id<?)",
		{Key: "k", Owner: "o"}:        "wakes_key(key>?,key<?) sort",
		{Owner: "o"}:                  "wakes_owner(owner=?,id<?)",
		{Owner: "o", State: "s"}:      "wakes_owner_state(owner=?,state=?,id<?)",
		{Owner: "o", Soonest: true}:   "wakes_owner_window(owner=?,(window_start,id)>(?,?))",
		{Soonest: true}:               "wakes_window((window_start,id)>(?,?))",
		{Tag: "t", State: "s"}:        "(tag=?,wake_id<?) " + joined,
		{Tag: "t", Owner: "o"}:        "tags_owner(owner=?,tag=?,wake_id<?) " + joined,
		{Search: "x"}:                 "wakes_search(id<?)",
		{Attention: 1}:                "wakes_attention(id<?)",
		{UnderWayAt: time.Unix(1, 0)}: "wakes_window_end(window_end>?) sort",
		{Delivery: store.Failed}:      "events_undelivered(state=?,wake_id<?) events_wake(wake_id=?) " + joined,
	} {
		q.AfterID = "a"
		from, _ := dialect.Find(q, false)
		plans[`SELECT `+wakeColumns+" "+from] = want
	}
	commonTag, _ := dialect.Find(store.Query{Tag: "t", Soonest: true}, true)
	plans[`SELECT `+wakeColumns+" "+commonTag] = "wakes_window(window_start>?) (tag=?,wake_id=?)"
	for query, want := range plans {
		if diff := cmp.Diff(strings.Fields(want), plan(t, s, query)); diff != "" {
			t.Errorf("%s\n(-want +got):\n%s", query, diff)
		}
	}
}

func plan(t *testing.T, s *Store, query string) []string {
	t.Helper()
	search := regexp.MustCompile(`^SEARCH .*? (?:INDEX \w*weatherwake_store_(\w+)|KEY) (\(.*\))$`)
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
		return tx.Read(step, "EXPLAIN QUERY PLAN "+query, slices.Repeat([]any{1}, 14)...)
	})
	if err != nil {
		t.Fatal(err)
	}
	return steps
}
