package statuspage

import (
	"cmp"
	"context"
	"fmt"

	"github.com/weatherwake/weatherwake/wake"
)

// outcomeView tells whether a window that has passed held.
type outcomeView struct {
	Result, Headline, Source string
	Rules                    []ruleOutcome
}

type ruleOutcome struct{ Rule, Result, Worst string }

func outcomeOf(w *wake.Wake, l local) *outcomeView {
	o := w.Outcome
	if o == nil {
		return nil
	}
	view := &outcomeView{Result: string(o.Result), Source: l.stretch(o.Start, o.End)}
	headlines := map[string]string{"held": "The window held", "failed": "The window did not hold"}
	if w.Condition.Hazard {
		headlines = map[string]string{"held": "The spell came", "failed": "The spell did not come"}
	}
	view.Headline = cmp.Or(headlines[view.Result], "Not known")
	if o.Station != "" {
		view.Source += ", by " + stationName(o.Station, o.DistanceKM)
	}
	if o.Reason != "" {
		view.Source += ": " + o.Reason
	}
	for _, r := range o.Rules {
		shown := ruleOutcome{Rule: r.Rule, Result: string(r.Result)}
		if r.Worst != nil {
			shown.Worst = "at worst " + figure(*r.Worst)
		}
		view.Rules = append(view.Rules, shown)
	}
	return view
}

func stationName(id string, km *float64) string {
	if km == nil {
		return id
	}
	return fmt.Sprintf("%s, %.0f km away", id, *km)
}

// recordView is the track record: a table for all windows, for sites and for tags.
type recordView struct{ Tables []tallyTable }

type tallyTable struct {
	Heading string
	Rows    []tallyRow
	Omitted int
}

type tallyRow struct {
	wake.Tally
	Name                  string
	StatedShare, HeldPart string
}

func (h *Handler) record(ctx context.Context, p *page) error {
	record, err := h.engine.TrackRecord(ctx, "", nil)
	if err != nil {
		return err
	}
	p.Title, p.Record = "Track record", &recordView{}
	if record.All.Windows > 0 {
		p.Record.Tables = []tallyTable{tableOf("In all", []wake.Tally{record.All}),
			tableOf("By site", record.Sites), tableOf("By tag", record.Tags)}
	}
	return nil
}

func tableOf(heading string, tallies []wake.Tally) tallyTable {
	table := tallyTable{Heading: heading, Omitted: max(0, len(tallies)-pageSize)}
	for _, t := range tallies[:len(tallies)-table.Omitted] {
		row := tallyRow{Tally: t, Name: cmp.Or(t.Tag, "All windows"), StatedShare: share(t.Stated), HeldPart: share(t.HeldShare)}
		if t.Site != nil {
			row.Name = fmt.Sprintf("%v, %v", t.Site.Lat, t.Site.Lng)
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// share rounds to the nearest, unlike a chance: it is a figure of the past, and no promise.
func share(v *float64) string {
	if v == nil {
		return "–"
	}
	return fmt.Sprintf("%.0f%%", 100**v)
}
