package check

import (
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

const day = 24 * time.Hour

// siteKey names the wakes that share their fetches.
type siteKey struct {
	cell   forecast.Site
	source string
}

// load is the calls that sites want in the next day.
type load struct {
	wanted    int
	bySite    map[siteKey]int
	owners    map[string]ownerLoad
	ownerSite map[ownedSite]int

	partial   bool // there are more wakes than were sampled
	unchecked time.Duration
}

type ownerLoad struct{ sites, wanted int }

type ownedSite struct {
	owner string
	site  siteKey
}

// add counts a wake. A site costs what its most demanding wake does.
func (l *load) add(owner string, site siteKey, calls int) {
	if l.bySite == nil {
		l.bySite, l.owners, l.ownerSite = map[siteKey]int{}, map[string]ownerLoad{}, map[ownedSite]int{}
	}
	if had := l.bySite[site]; calls > had {
		l.wanted, l.bySite[site] = l.wanted+calls-had, calls
	}
	if had := l.ownerSite[ownedSite{owner, site}]; calls > had {
		own := l.owners[owner]
		own.wanted += calls - had
		if had == 0 {
			own.sites++
		}
		l.owners[owner], l.ownerSite[ownedSite{owner, site}] = own, calls
	}
}

// fairShare returns the most calls that any one owner can have if the owners who
// want fewer get all that they want.
func (l *load) fairShare(perDay int) int {
	wanted := make([]int, 0, len(l.owners))
	for _, own := range l.owners {
		wanted = append(wanted, own.wanted)
	}
	slices.Sort(wanted)
	for i, calls := range wanted {
		if share := perDay / (len(wanted) - i); calls > share || i == len(wanted)-1 {
			return max(1, share)
		}
		perDay -= calls
	}
	return perDay
}

// callsFor returns the calls that a wake would make in the next day if it were
// alone on its site.
func (e *Estimator) callsFor(w *record.Wake, now time.Time) (siteKey, int) {
	p, s := &w.Plan, &w.State
	info := e.Fetcher.LikelySource(p, s)
	site := siteKey{p.Site.Cell(), info.Name}
	active := min(p.ExpiresAt.Sub(now), day) - p.FirstCheck(now).Sub(now)
	if active <= 0 {
		return site, 0
	}
	fetches := math.Ceil(float64(active) / float64(min(cadence.Longest, timeutil.Hours(p.LeadHours-p.MinNoticeHours))))

	perFetch := 1.0
	if info.Paged {
		from, _ := p.HoursRead(s, now)
		ahead := p.DecisiveUntil(s, now).Sub(now.Truncate(time.Hour))
		if info.Horizon > 0 {
			ahead = min(ahead, info.Horizon)
		}
		perFetch = max(1, math.Ceil(float64(ahead)/float64(day)))
		if from.Before(now.Truncate(time.Hour)) {
			perFetch++ // past hours are a page of their own
		}
	}
	if s.Checks > 1 {
		// What the wake's checks have cost shows retries, fallbacks and extra products.
		perFetch = max(perFetch, float64(s.Calls-info.SetupCalls)/float64(s.Checks))
	}
	return site, int(math.Round(fetches*perFetch)) + info.SetupCalls
}
