package postgres

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

// Whatever the statistics say, each query must search these indexes, in this
// order, and scan no table. An index that is walked, not searched, ends in "*".
func TestPlans(t *testing.T) {
	const heads, wakes, events = "wake_heads_pkey ", "wakes_pkey ", "wake_events_pkey "
	plans := map[string]string{
		wakeByID:          wakes + heads,
		countWakes:        "wakes_state",
		claimWakes:        "wake_heads_due " + wakes,
		pruneWakes:        "wake_heads_prunable " + events + wakes,
		changedWakes:      heads + wakes + wakes,
		lockHeads:         heads,
		changedEvents:     events,
		reviewFlags:       events + heads + events + events,
		eventsOfWake:      events,
		allEvents:         events,
		undeliveredEvents: "wake_events_undelivered",
		countEvents:       "wake_events_undelivered*",
		claimEvents:       "wake_events_due",
		readCounter:       "wake_counters_pkey",
		sweepCounters:     "wake_counters_expires",
		loadValue:         "wake_values_pkey",
		changeValue:       "wake_values_pkey",
		deleteValue:       "wake_values_pkey",
		sweepValues:       "wake_values_expires",
	}
	now := time.Now()
	for q, want := range map[store.Query]string{
		{}:                               "wakes_pkey* ",
		{State: "s"}:                     "wakes_state ",
		{Key: "k", Owner: "o"}:           "Sort* wakes_key ",
		{Owner: "o"}:                     "wakes_owner ",
		{Owner: "o", Search: "x"}:        "wakes_owner ",
		{Owner: "o", State: "s"}:         "wakes_owner_state ",
		{Owner: "o", Soonest: true}:      "wakes_owner_window ",
		{Soonest: true, WindowFrom: now}: "wakes_window ",
		{Tag: "t", State: "s"}:           "wake_tags_pkey " + wakes,
		{Tag: "t", Owner: "o"}:           "wake_tags_owner " + wakes,
		{Search: "x"}:                    "wakes_search* ",
		{Attention: true}:                "wakes_attention* ",
		{Unindexed: true}:                "wakes_unindexed* ",
		{Delivery: store.Failed}:         "wake_events_undelivered " + events + wakes,
	} {
		sql, _ := findWakes(rows.Search{Query: q})
		plans[sql] = want + heads
		q.AfterID, q.AfterWindow = "a", now
		for _, q.Reverse = range []bool{false, true} {
			sql, _ = findWakes(rows.Search{Query: q})
			plans[sql] = strings.Replace(want, "* ", " ", 1) + heads
			if q.Key != "" {
				plans[sql] = want + heads
			}
		}
	}
	commonTag, _ := findWakes(rows.Search{Query: store.Query{Tag: "t", Soonest: true}, CommonTag: true})
	plans[commonTag] = "wakes_window wake_tags_pkey " + heads
	const analyse = `ANALYZE {schema}.wake_tags, {schema}.wakes, {schema}.wake_heads, {schema}.wake_events, {schema}.wake_values, {schema}.wake_counters`
	pool, name := postgrestest.New(t)
	s, err := Open(t.Context(), Config{Pool: pool, Schema: name})
	if err != nil {
		t.Fatal(err)
	}
	for _, stage := range []struct{ name, sql string }{
		{"never analysed", `SELECT`},
		{"analysed while empty", analyse},
		{"filled since", `
			INSERT INTO {schema}.wakes (id, key, state, owner, tags, search_text, window_start, unindexed)
				SELECT i, i, 'pending', 'ann', '["t"]', repeat('x', i % 2), now(), false FROM generate_series(1, 2000) i;
			INSERT INTO {schema}.wake_heads (id, due) SELECT id, now() FROM {schema}.wakes;
			INSERT INTO {schema}.wake_events (wake_id, sequence, id, state, due) SELECT id, 1, id, state, now() FROM {schema}.wakes`},
		{"analysed while full", analyse},
	} {
		if _, err := pool.Exec(t.Context(), s.db.SQL(stage.sql)); err != nil {
			t.Fatal(err)
		}
		for sql, want := range plans {
			plan := explain(t, s, sql)
			if diff := cmp.Diff(strings.Fields(want), scans(plan)); diff != "" {
				t.Errorf("%s (-want +got):\n%s\n%s", stage.name, diff, strings.Join(plan, "\n"))
			}
		}
	}
}

// explain returns the plan that sql gets when the store runs it.
func explain(t *testing.T, s *Store, sql string) []string {
	t.Helper()
	var nulls []string
	for strings.Contains(sql, fmt.Sprint("$", len(nulls)+1)) {
		nulls = append(nulls, "NULL")
	}
	execute := "EXPLAIN EXECUTE planned"
	if nulls != nil {
		execute += "(" + strings.Join(nulls, ", ") + ")"
	}
	var plan []string
	err := s.db.Run(t.Context(), func(b *pgx.Batch) {
		b.Queue("DO $$ BEGIN EXECUTE $sql$ PREPARE planned AS " + sql + " $sql$; END $$")
		b.Queue(`DO $$ DECLARE line text; plan text = ''; BEGIN
			FOR line IN EXECUTE '` + execute + `' LOOP plan = plan || line || E'\n'; END LOOP;
			PERFORM set_config('test.plan', plan, true);
			DEALLOCATE planned;
		END $$`)
		b.Queue(`SELECT string_to_table(current_setting('test.plan'), E'\n')`).Query(collect(&plan, pgx.RowTo[string]))
	})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func scans(plan []string) []string {
	scan := regexp.MustCompile(`using (\w+)|(Seq Scan|Sort  )`)
	var found []string
	for i, line := range plan {
		if m := scan.FindStringSubmatch(line); m != nil {
			name := m[1] + strings.TrimSpace(m[2])
			if !strings.Contains(plan[i+1], "Index Cond") {
				name += "*"
			}
			found = append(found, name)
		}
	}
	return found
}
