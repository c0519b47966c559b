package deliver

import (
	"fmt"
	"slices"
	"testing"

	"github.com/weatherwake/weatherwake/store"
)

func fill(q *queue, owner, target string, n int) {
	for range n {
		q.add(job{event: store.Event{Owner: owner, Target: target}})
	}
}

func startAll(q *queue) (started []job) {
	for j, ok := q.next(); ok; j, ok = q.next() {
		started = append(started, j)
	}
	return started
}

func TestHangingOwnersLeaveSendersForOthers(t *testing.T) {
	q, hanging := newQueue(), 0
	for ; ; hanging++ {
		fill(q, fmt.Sprint(hanging), "hook", 20)
		if len(startAll(q)) == 0 {
			break
		}
	}
	if hanging != 72 {
		t.Errorf("%d hanging owners held up the next, want the documented 72", hanging)
	}
	if _, skip := q.room(); !slices.Equal(skip.Targets, []string{"hook"}) || len(skip.Routes) != 0 {
		t.Errorf("a claim would pass over %+v, want the full target alone", skip)
	}
	if fill(q, "0", "phone", 20); len(startAll(q)) != sendsPerRoute {
		t.Error("a full target held up another")
	}
}

func TestOwnersTakeTurns(t *testing.T) {
	const owners = 16
	q, sent := newQueue(), map[string]int{}
	fill(q, "first", "hook", 1000)
	for i := range owners - 1 {
		fill(q, fmt.Sprint(i), "hook", 100)
	}
	sending := startAll(q)
	for range 50 * owners {
		q.done(sending[0])
		sent[sending[0].event.Owner]++
		sending = append(sending[1:], startAll(q)...)
	}
	for owner, n := range sent {
		if n != 50 || len(sent) != owners {
			t.Errorf("owner %s had %d sends of %d owners' 50 each", owner, n, len(sent))
		}
	}
}

func TestHangingRoutesHoldBoundedMemory(t *testing.T) {
	q := newQueue()
	for i := 0; ; i++ {
		limit, _ := q.room()
		if limit == 0 {
			break
		}
		fill(q, "", fmt.Sprint(i), limit)
		startAll(q)
	}
	if len(q.routes) != maxRoutes || q.waiting > manyHeld+batchSize {
		t.Errorf("%d routes hold %d waiting events", len(q.routes), q.waiting)
	}
}
