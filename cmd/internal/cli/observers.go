package cli

import (
	"fmt"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/iem"
	"github.com/weatherwake/weatherwake/forecast/metar"
)

// observers returns the observer that the worker reads, and then the one that a backfill reads.
func (a *app) observers() ([]forecast.Observer, error) {
	recent, err := metar.New(metar.Config{BaseURL: a.settings.METARURL})
	if err != nil {
		return nil, badInput(fmt.Errorf("WEATHERWAKE_METAR_URL: %w", err))
	}
	history, err := iem.New(iem.Config{BaseURL: a.settings.IEMURL})
	if err != nil {
		return nil, badInput(fmt.Errorf("WEATHERWAKE_IEM_URL: %w", err))
	}
	if a.settings.Observations == "off" {
		return nil, nil
	}
	return []forecast.Observer{recent, history}, nil
}
