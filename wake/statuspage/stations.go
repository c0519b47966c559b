package statuspage

import (
	"context"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/wake"
)

type stationRow struct {
	wake.Station
	Reading string   // when it last gave one
	Offsets []string // how it differs from the forecast
}

// stations lists the airports and instruments in use. Its form vouches for a doubted one.
func (h *Handler) stations(ctx context.Context, p *page) error {
	if p.posted != nil {
		engine := h.engine
		if owner := p.posted.Get("owner"); owner != "" {
			engine = engine.For(owner) // which refuses all if the visitor is another owner
		}
		if err := engine.ConfirmStation(ctx, p.posted.Get("station")); err != nil {
			return err
		}
		return h.finish(ctx, p, p.At, "confirm", nil)
	}
	all, err := h.engine.Stations(ctx)
	p.Title = "Stations"
	for _, s := range all {
		row := stationRow{Station: s, Reading: "No reading yet"}
		if !s.LastReading.IsZero() {
			row.Reading = "Last reading " + local{p.now, time.UTC}.relative(s.LastReading)
		}
		for _, b := range s.Biases {
			word, unit := metricNamed(b.Metric)
			row.Offsets = append(row.Offsets, fmt.Sprintf("%s %+.1f %s", word, b.Bias, unit))
		}
		p.Stations = append(p.Stations, row)
	}
	return err
}
