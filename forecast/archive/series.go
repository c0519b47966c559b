package archive

import (
	"bytes"
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// seriesLasts is how long a series' latest line joins the others' newer ones. A
// live forecast that is older is refused as stale.
const seriesLasts = 24 * time.Hour

// series is what the lines of one forecast's successive issuances have in common.
type series struct{ source, model string }

func (s series) compare(other series) int {
	return cmp.Or(cmp.Compare(s.source, other.source), cmp.Compare(s.model, other.model))
}

// packed is a line that has been read.
type packed struct {
	series
	member   int // the index of its series in the archive's models
	issuedAt time.Time
	site     forecast.Site
	zone     string
	data     []byte
	values   int // how many data holds
	metrics  rule.Metrics
	first    time.Time // the start of one of its hours
	from     position
}

func (p *packed) setHours(hours []rule.Hour) {
	slices.SortStableFunc(hours, func(a, b rule.Hour) int { return a.Start.Compare(b.Start) })
	for i := range hours {
		p.values += bits.OnesCount64(uint64(hours[i].Metrics()))
	}
	p.data = slices.Clone(rule.PackHours(nil, hours))
	p.metrics, p.first = rule.MetricsIn(hours), hours[0].Start
}

func (p *packed) hours() []rule.Hour {
	hours, _, _ := rule.UnpackHours(p.data) // setHours packed them
	return hours
}

// inOrder sorts lines by time. Of a series' two at one time the fuller is kept,
// whichever file it is in.
func inOrder(lines []*packed) []*packed {
	slices.SortStableFunc(lines, func(p, q *packed) int {
		if order := cmp.Or(p.issuedAt.Compare(q.issuedAt), p.compare(q.series)); order != 0 {
			return order
		}
		return cmp.Or(q.values-p.values, bytes.Compare(p.data, q.data))
	})
	return slices.CompactFunc(lines, func(p, q *packed) bool { return p.issuedAt.Equal(q.issuedAt) && p.series == q.series })
}

// nameSeries returns a name for each series of the lines, and sets their member.
func nameSeries(lines []*packed) (names []string) {
	found := map[series]int{}
	for _, p := range lines {
		found[p.series] = 0
	}
	for i, s := range slices.SortedFunc(maps.Keys(found), series.compare) {
		name := cmp.Or(s.model, s.source)
		if slices.Contains(names, name) {
			name = s.source + "/" + s.model
		}
		names, found[s] = append(names, name), i
	}
	for _, p := range lines {
		p.member = found[p.series]
	}
	return names
}

// momentsOf returns a moment for each time among lines that are in order.
func momentsOf(lines []*packed, seriesCount int) (moments []moment) {
	latest := make([]*packed, seriesCount)
	for i, p := range lines {
		latest[p.member] = p
		if i+1 < len(lines) && lines[i+1].issuedAt.Equal(p.issuedAt) {
			continue
		}
		stale := func(q *packed) bool { return q == nil || p.issuedAt.Sub(q.issuedAt) > seriesLasts }
		moments = append(moments, moment{p.issuedAt, slices.DeleteFunc(slices.Clone(latest), stale)})
	}
	return moments
}
