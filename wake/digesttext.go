package wake

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
)

const digestLabelLength = 40

// Text writes the digest for a person, in each site's own time. To stay within
// maxBytes, if that is positive, it sums up the later days and then shortens each
// list, and says how much it has left out. It needs about 1,000 bytes at the least.
func (d Digest) Text(maxBytes int) string {
	const all = math.MaxInt
	var text string
	for _, l := range []digestLayout{
		{all, all}, {all, 100}, {5, 24}, {3, 24}, {2, 24}, {2, 12}, {1, 12}, {1, 8}, {1, 5}, {1, 3}, {1, 1}, {0, 0},
	} {
		text = l.write(d)
		if maxBytes <= 0 || len(text) <= maxBytes {
			break
		}
	}
	return text
}

// digestLayout is how much of a digest is spelt out.
type digestLayout struct {
	days  int // that list their windows
	items int // in any one list
}

func (l digestLayout) write(d Digest) string {
	if d.Wakes == 0 && len(d.Attention) == 0 {
		return "No wake is live, so no weather is being watched."
	}
	blocks := []string{textutil.Count(d.Wakes, "live wake") + ", for the next 7 days. Times are each site's own."}
	if len(d.Attention) > 0 {
		blocks = append(blocks, l.list("Needs attention", d.Attention, func(item DigestItem) string { return item.Note }))
	}
	var later []string
	for i, day := range d.Days {
		date, _ := time.Parse(time.DateOnly, day.Date)
		if i < l.days {
			blocks = append(blocks, l.list(date.Format("Mon 2 Jan"), day.Items,
				func(item DigestItem) string { return item.describe(day.Date) }))
		} else {
			later = append(later, date.Format("Mon 2 Jan: ")+l.sumUp(day.Items))
		}
	}
	if later != nil {
		blocks = append(blocks, strings.Join(later, "\n"))
	}
	if len(d.NothingInSight) > 0 {
		blocks = append(blocks, "Nothing in sight: "+labelsOf(d.NothingInSight, l.items))
	}
	return strings.Join(blocks, "\n\n")
}

func (l digestLayout) list(heading string, items []DigestItem, describe func(DigestItem) string) string {
	lines, shown := []string{heading}, min(len(items), l.items)
	for _, item := range items[:shown] {
		lines = append(lines, "• "+textutil.Line(item.Label, digestLabelLength)+": "+describe(item))
	}
	switch rest := items[shown:]; {
	case len(rest) > 0 && rest[0].Window != nil:
		lines = append(lines, "• and "+digestLayout{}.sumUp(rest)+" more")
	case len(rest) > 0:
		lines = append(lines, fmt.Sprintf("• and %d more", len(rest)))
	}
	return strings.Join(lines, "\n")
}

// sumUp counts a day's items, and names the first few hazards.
func (l digestLayout) sumUp(items []DigestItem) string {
	hazards := slices.DeleteFunc(slices.Clone(items), func(item DigestItem) bool { return !item.Hazard })
	var parts []string
	if len(hazards) > 0 {
		parts = append(parts, textutil.Count(len(hazards), "warning"))
		if named := min(l.items/4, 3); named > 0 {
			parts[0] += " (" + labelsOf(hazards, named) + ")"
		}
	}
	if windows := len(items) - len(hazards); windows > 0 {
		parts = append(parts, textutil.Count(windows, "window"))
	}
	return strings.Join(parts, " and ")
}

func labelsOf(items []DigestItem, most int) string {
	if most == 0 {
		return textutil.Count(len(items), "wake")
	}
	var labels []string
	for _, item := range items[:min(len(items), most)] {
		labels = append(labels, textutil.Line(item.Label, digestLabelLength))
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(labels, ", "), len(items)-most)
	}
	return strings.Join(labels, ", ")
}

// describe tells of a window under the heading of a date.
func (item DigestItem) describe(date string) string {
	zone := predict.ZoneOrUTC(item.Timezone)
	clock := func(t time.Time) string {
		if t.In(zone).Format(time.DateOnly) != date {
			return t.In(zone).Format("Mon 15:04")
		}
		return t.In(zone).Format("15:04")
	}
	text := clock(item.Window.Start) + "-" + clock(item.Window.End)
	if zone.String() == "UTC" { // which may stand in for a zone that is not known
		text += " UTC"
	}
	if item.Hazard {
		text = "WARNING " + text
	}
	if item.Note != "" {
		text += ", " + item.Note
	}
	if item.Confidence != nil {
		text += ", " + summary.Percent(*item.Confidence)
	}
	return text
}
