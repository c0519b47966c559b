package faults_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/wake"
)

type promise int

const (
	neverLost promise = iota + 1
	settlesOnce
	oneCommit
	deliveredOrShown
	oneJob
	withinBudget
	noSecrets
	announcedOrExplained
	currentTerms
)

type breach struct {
	promise promise
	detail  string
}

func (b breach) String() string { return fmt.Sprintf("promise %d is broken: %s", b.promise, b.detail) }

type request struct {
	at     time.Time
	lat    string
	lookup bool
}

// witness notes what could be seen from outside the engines.
type witness struct {
	mu       *sync.Mutex
	wakes    map[string]wake.Wake   // as acknowledged
	keys     map[string]string      // the wake that each key was answered with
	outcomes map[string]wake.Status // how anybody was told that a wake settled
	bodies   map[string][]byte      // of events, as first sent
	sends    []string               // their ids, in order
	requests []request
	warnings int // lines logged at that level
	breaches []breach
}

func newWitness() witness {
	return witness{
		mu: new(sync.Mutex), wakes: map[string]wake.Wake{}, keys: map[string]string{},
		outcomes: map[string]wake.Status{}, bodies: map[string][]byte{},
	}
}

// broke needs the lock, or that nothing else is running.
func (w *witness) broke(p promise, format string, args ...any) {
	w.breaches = append(w.breaches, breach{p, fmt.Sprintf(format, args...)})
}

func (w *witness) acknowledged(v wake.Wake) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if first := w.keys[v.Key]; v.Key != "" && first != "" && first != v.ID {
		w.broke(neverLost, "key %s gave wake %s, and then %s", v.Key, first, v.ID)
	}
	w.wakes[v.ID], w.keys[v.Key] = v, v.ID
}

func settled(s wake.Status) bool { return s == wake.Met || s == wake.Expired || s == wake.Cancelled }

func asSettled(err error) *wake.SettledError {
	late, _ := errors.AsType[*wake.SettledError](err)
	return late
}

func (w *witness) told(id string, status wake.Status) {
	if !settled(status) {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if first := w.outcomes[id]; first != "" && first != status {
		w.broke(settlesOnce, "wake %s was both %s and %s", id, first, status)
	}
	w.outcomes[id] = status
}

func (w *witness) sent(id string, body []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if first, ok := w.bodies[id]; ok && !bytes.Equal(first, body) {
		w.broke(deliveredOrShown, "event %s was sent with two bodies", id)
	}
	w.bodies[id], w.sends = body, append(w.sends, id)
}

func (w *witness) sentSoFar() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.sends)
}

// requested counts a request once for each of its sites, as each costs a unit.
func (w *witness) requested(at time.Time, lats string, lookup bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for lat := range strings.SplitSeq(lats, ",") {
		w.requests = append(w.requests, request{at.UTC(), lat, lookup})
	}
}

func (w *witness) see(where string, text []byte) {
	if bytes.Contains(text, []byte(canary)) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.broke(noSecrets, "%s holds %q", where, text)
	}
}

func (w *witness) seeError(err error) {
	if err != nil {
		w.see("an error", []byte(err.Error()))
	}
}

// Write takes the logs.
func (w *witness) Write(line []byte) (int, error) {
	w.see("a log", line)
	if bytes.Contains(line, []byte("level=WARN")) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.warnings++
	}
	return len(line), nil
}
