// Package observe keeps what stations measured, and what that has taught about
// each source's errors. All of it is values in the store, so every engine on the
// store shares it.
//
// A check only reads those values, and leaves a note of what it fetched.
// [Tracker.Work] then does the slow part beside the checks: it finds stations,
// asks them for their hours, and teaches the learners.
package observe

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
)

const (
	day = 24 * time.Hour

	// keepLearned is how long a station's record and its learners outlast their last use.
	keepLearned = 400 * day

	// An instrument may send hours that are up to oldestOwnHour old. They are kept for
	// keepOwnHours from then, to be learned from again.
	oldestOwnHour = 2*365*day + 10*day
	keepOwnHours  = 180 * day

	// settleFor is how long after its end an airport's hour can still change: the
	// peak wind of its last minutes comes in the next hour's report.
	settleFor = time.Hour
)

// Config describes a [Tracker].
type Config struct {
	Store  store.Store
	Client *forecast.Client
	Clock  clockwork.Clock
	Log    *slog.Logger
	Rules  *predict.Rules

	// Learn is false if the user's own calibration gives the chances.
	Learn bool

	// Retention is how long settled wakes are kept, whose outcomes need the hours.
	Retention time.Duration
}

// Tracker follows the stations that wakes need. It is safe for concurrent use.
type Tracker struct {
	Config
	observer forecast.Observer // nil if there is none

	recent  *lru.Cache[string, recentValue] // by key, so that a batch of checks reads each value once
	models  *lru.Cache[string, learnedModel]
	past    *lru.Cache[pastKey, *pastHours]   // they change once an hour
	offered *lru.Cache[string, time.Time]     // by learner: the last period in which it took a forecast
	noted   *lru.Cache[noteKey, time.Time]    // when the last forecast that was noted was fetched
	looked  *lru.Cache[stationKey, time.Time] // when its uploads were last tried on hazards

	mu      sync.Mutex
	notes   []note
	awaited []note // of windows that are about to be announced

	wantsAdded atomic.Bool // since the stored wants were last read
	saving     sync.Mutex  // held while awaited notes are on their way to the store

	working   sync.Mutex
	nextPoll  time.Time // when to look for due stations again
	restUntil time.Time // the observer failed, and is left alone until then
}

// New returns a tracker that reads the client's first observer, if it has any.
func New(cfg Config) *Tracker {
	const size = 2400
	t := &Tracker{
		Config: cfg,
		recent: predict.NewLRU[string, recentValue](size), models: predict.NewLRU[string, learnedModel](size),
		past: predict.NewLRU[pastKey, *pastHours](128), offered: predict.NewLRU[string, time.Time](size),
		noted: predict.NewLRU[noteKey, time.Time](size), looked: predict.NewLRU[stationKey, time.Time](size),
	}
	if observers := cfg.Client.Observers(); len(observers) > 0 {
		t.observer = observers[0]
	}
	return t
}

func (t *Tracker) now() time.Time { return t.Clock.Now().UTC() }
