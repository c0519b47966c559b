package archive

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// siteSpread is how far apart, in degrees, the coordinates in one archive may
// lie. A service may move a site to the nearest point of its grid.
const siteSpread = 0.1

const maxSeries = 32

// Open reads the archive in a folder. It ignores sub-folders, hidden files and
// files with other endings. A line may be up to 4 MiB long, and the first bad
// one is reported by file and line. Hours past the first 16 MB, packed, wait in a
// temporary file, so a long archive takes little more memory than a short one.
func Open(ctx context.Context, dir string) (*Archive, error) {
	files, strays, err := list(dir)
	if err != nil {
		return nil, err
	}
	hours := newSpool()
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range files {
		readers.Go(func() error {
			f.err = f.read(ctx, hours) // kept by file, so that the one reported does not depend on timing
			return nil
		})
	}
	_ = readers.Wait()

	a, truth := &Archive{warnings: strays}, hoursByStart{}
	var lines []*packed
	for _, f := range files {
		if f.err != nil {
			return nil, f.err
		}
		lines, a.warnings = append(lines, f.lines...), append(a.warnings, f.cut...)
		for _, o := range f.truth {
			truth.add(o)
		}
	}
	if len(lines) == 0 {
		return nil, fmt.Errorf("%s holds no forecasts; expected *.jsonl or *.jsonl.gz files with an issuance on each line", dir)
	}
	if err := cmp.Or(checkSites(lines), checkPhases(lines, files)); err != nil {
		return nil, err
	}
	lines = inOrder(lines)
	a.models = nameSeries(lines)
	if len(a.models) > maxSeries {
		return nil, fmt.Errorf("%s holds %d series, told apart by source and model, and the limit is %d", dir, len(a.models), maxSeries)
	}
	for _, p := range lines {
		a.metrics |= p.metrics
	}
	a.moments, a.truth = momentsOf(lines, len(a.models)), truth.sorted()
	return a, nil
}

func checkSites(lines []*packed) error {
	first := slices.MinFunc(lines, func(p, q *packed) int { return p.issuedAt.Compare(q.issuedAt) })
	for _, p := range lines {
		if !sameSite(first.site, p.site) {
			return p.from.fault(fmt.Errorf("this forecast is for %s, but %s:%d is for %s; keep each site in a folder of its own",
				p.site, first.from.file, first.from.line, first.site))
		}
	}
	return nil
}

// phase returns how long after the hour t is.
func phase(t time.Time) time.Duration { return t.Sub(t.Truncate(time.Hour)) }

// checkPhases refuses truth that is not for the hours that are forecast, such as
// an instrument's readings at 51 minutes past.
func checkPhases(lines []*packed, files []*file) error {
	const text = "start is %s, but must be the start of an hour as the forecasts have them, such as %s"
	phases := map[time.Duration]bool{}
	for _, p := range lines {
		phases[phase(p.first)] = true
	}
	for _, f := range files {
		for i, o := range f.truth {
			if start := o.Hour.Start; !phases[phase(start)] {
				err := fmt.Errorf(text, start.Format(time.RFC3339), lines[0].first.Format(time.RFC3339))
				return position{f.path, f.truthLines[i]}.fault(err)
			}
		}
	}
	return nil
}

func sameSite(a, b forecast.Site) bool {
	return math.Abs(a.Lat-b.Lat) <= siteSpread && math.Abs(math.Remainder(a.Lng-b.Lng, 360)) <= siteSpread
}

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
	data     func() []byte
	values   int // how many data holds
	metrics  rule.Metrics
	first    time.Time // the start of one of its hours
	from     position
}

func (p *packed) setHours(hours []rule.Hour, in *spool) (err error) {
	slices.SortStableFunc(hours, func(a, b rule.Hour) int { return a.Start.Compare(b.Start) })
	for i := range hours {
		p.values += bits.OnesCount64(uint64(hours[i].Metrics()))
	}
	p.metrics, p.first = rule.MetricsIn(hours), hours[0].Start
	p.data, err = in.keep(rule.PackHours(nil, hours))
	return err
}

func (p *packed) hours() []rule.Hour {
	hours, _, _ := rule.UnpackHours(p.data()) // setHours packed them
	return hours
}

// inOrder sorts lines by time. Of a series' two at one time the fuller is kept,
// whichever file it is in.
func inOrder(lines []*packed) []*packed {
	slices.SortStableFunc(lines, func(p, q *packed) int {
		if order := cmp.Or(p.issuedAt.Compare(q.issuedAt), p.compare(q.series)); order != 0 {
			return order
		}
		return cmp.Or(q.values-p.values, bytes.Compare(p.data(), q.data()))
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
