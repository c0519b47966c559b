package deliver

import (
	"slices"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// The limits on sends at once. A route is one owner's use of one target.
const (
	// sendsPerRoute also keeps a backlog from overwhelming a target that has just
	// come back.
	sendsPerRoute = 8
	// Past sharedSends to a target, each further owner gets one send, up to
	// sendsPerTarget. So it takes 72 hanging owners to hold up another owner.
	sharedSends    = 64
	sendsPerTarget = 128
	maxRoutes      = 512
)

// A claim takes batchSize events, or only smallBatchSize once manyHeld are
// waiting, so that hanging routes cannot fill the memory.
const (
	batchSize      = 256
	smallBatchSize = 8
	manyHeld       = 2048
)

// job is a claimed event.
type job struct {
	event store.Event
	lease record.Lease
}

func (j job) route() store.Route { return store.Route{Owner: j.event.Owner, Target: j.event.Target} }

// queue holds claimed events, and chooses the next to send so that routes take
// turns and a slow route holds up only itself. It does no I/O, and is not safe
// for concurrent use.
type queue struct {
	routes  map[store.Route]*route
	turns   []*route       // the routes with events waiting; the first has waited longest
	sending map[string]int // by target
	waiting int
}

type route struct {
	store.Route
	waiting []job // oldest first
	sending int
}

func newQueue() *queue { return &queue{routes: map[store.Route]*route{}, sending: map[string]int{}} }

func (q *queue) empty() bool { return len(q.routes) == 0 }

func (q *queue) add(j job) {
	r := q.routes[j.route()]
	if r == nil {
		r = &route{Route: j.route()}
		q.routes[r.Route] = r
	}
	if len(r.waiting) == 0 {
		q.turns = append(q.turns, r)
	}
	r.waiting = append(r.waiting, j)
	q.waiting++
}

// next takes a job that may be sent now. The caller must call done for the job.
func (q *queue) next() (job, bool) {
	i := slices.IndexFunc(q.turns, q.hasSender)
	if i < 0 {
		return job{}, false
	}
	r := q.turns[i]
	j := r.waiting[0]
	r.waiting, q.turns = r.waiting[1:], slices.Delete(q.turns, i, i+1)
	if len(r.waiting) > 0 {
		q.turns = append(q.turns, r)
	}
	q.waiting--
	r.sending++
	q.sending[r.Target]++
	return j, true
}

func (q *queue) hasSender(r *route) bool {
	if r.sending == 0 {
		return q.sending[r.Target] < sendsPerTarget
	}
	return r.sending < sendsPerRoute && q.sending[r.Target] < sharedSends
}

func (q *queue) done(j job) {
	r := q.routes[j.route()]
	r.sending--
	if q.sending[r.Target]--; q.sending[r.Target] == 0 {
		delete(q.sending, r.Target)
	}
	q.forgetIfIdle(r)
}

// remove takes out and returns the waiting jobs that are stale. In a route, a
// stale job must have only stale jobs before it.
func (q *queue) remove(stale func(job) bool) (removed []job) {
	q.turns = slices.DeleteFunc(q.turns, func(r *route) bool {
		for len(r.waiting) > 0 && stale(r.waiting[0]) {
			removed, r.waiting = append(removed, r.waiting[0]), r.waiting[1:]
		}
		q.forgetIfIdle(r)
		return len(r.waiting) == 0
	})
	q.waiting -= len(removed)
	return removed
}

func (q *queue) forgetIfIdle(r *route) {
	if r.sending == 0 && len(r.waiting) == 0 {
		delete(q.routes, r.Route)
	}
}

// busy reports whether a further event of the route would have to wait.
func (q *queue) busy(key store.Route) bool {
	r := q.routes[key]
	return q.sending[key.Target] >= sendsPerTarget || r != nil && (len(r.waiting) > 0 || !q.hasSender(r))
}

// room returns how many events to claim, and which to pass over.
func (q *queue) room() (limit int, skip store.Skip) {
	for target, sending := range q.sending {
		if sending >= sendsPerTarget {
			skip.Targets = append(skip.Targets, target)
		}
	}
	for key := range q.routes {
		if q.sending[key.Target] < sendsPerTarget && q.busy(key) {
			skip.Routes = append(skip.Routes, key)
		}
	}
	switch {
	case len(skip.Routes)+len(skip.Targets) >= maxRoutes:
		return 0, skip
	case q.waiting >= manyHeld:
		return smallBatchSize, skip
	}
	return batchSize, skip
}
