package backtest

import (
	"fmt"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
)

// learning feeds a learner as a worker does: with the forecasts that checks
// fetch, and with each measured hour once it has ended. It is the only way by
// which the truth reaches a decision.
type learning struct {
	learner confidence.Learner
	source  *archiveSource
	unseen  []forecast.Observation // ascending
	latest  []rule.Hour            // the last hour that was seen, if any

	model    *confidence.Model
	revision int64 // of model
}

func (t *trial) learning(source *archiveSource) *learning {
	return &learning{source: source, unseen: t.Archive.Observations(), model: t.Calibration}
}

// modelAt is called once for each check, in order of time.
func (l *learning) modelAt(now time.Time) *confidence.Model {
	fetched := *l.source.forecast(now)
	fetched.IssuedAt, fetched.FetchedAt = fetched.FetchedAt, now
	l.observeUntil(now)
	l.learner.AddForecast(&fetched, 0)
	if l.learner.Days() > 0 && l.learner.Revision() != l.revision {
		l.model, l.revision = l.learner.Model(learnedBasis(l.learner.Days())), l.learner.Revision()
	}
	return l.model
}

func (l *learning) observeUntil(now time.Time) {
	ended := slices.IndexFunc(l.unseen, func(o forecast.Observation) bool { return o.Hour.Start.Add(time.Hour).After(now) })
	if ended < 0 {
		ended = len(l.unseen)
	}
	l.learner.AddObservations(l.unseen[:ended], now)
	if ended > 0 {
		l.latest = []rule.Hour{l.unseen[ended-1].Estimated()}
	}
	l.unseen = l.unseen[ended:]
}

func learnedBasis(days int) string {
	return fmt.Sprintf("Learned from the archive's truth as the hours passed, from nothing to %d days.", days)
}
