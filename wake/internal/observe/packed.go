package observe

import (
	"slices"
	"sort"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// packedForecast is as much of a forecast as a learner reads, in a sixtieth of the
// memory. A tick's notes all wait until its checks are done.
type packedForecast struct {
	header forecast.Forecast // without its hours, or its members'
	hours  []byte
}

// seriesOf returns every list of hours that a forecast holds.
func seriesOf(f *forecast.Forecast) []*[]rule.Hour {
	all := []*[]rule.Hour{&f.Hours}
	for i := range f.Members {
		all = append(all, &f.Members[i].Hours)
	}
	return all
}

func pack(f *forecast.Forecast) *packedForecast {
	const learnedHours = 72
	p := &packedForecast{header: *f}
	p.header.Members = slices.Clone(f.Members)
	for _, series := range seriesOf(&p.header) {
		hours := *series
		first := sort.Search(len(hours), func(i int) bool { return hours[i].Start.Add(time.Hour).After(f.FetchedAt) })
		p.hours, *series = rule.PackHours(p.hours, hours[first:min(len(hours), first+learnedHours)]), nil
	}
	return p
}

func (p *packedForecast) unpack() *forecast.Forecast {
	f, rest := p.header, p.hours
	f.Members = slices.Clone(f.Members)
	for _, series := range seriesOf(&f) {
		*series, rest, _ = rule.UnpackHours(rest) // pack wrote them
	}
	return &f
}
