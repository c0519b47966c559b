package archive

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	defaultRecordHours = 72
	maxRecordHours     = 384
)

// ErrRefused is returned by [Record] for a request that cannot succeed as it
// stands, such as for a source whose terms forbid keeping its forecasts.
var ErrRefused = errors.New("cannot record")

// RecordConfig tells [Record] what to keep, and where.
type RecordConfig struct {
	// Dir is the archive's folder, which is made if need be. Required.
	Dir string

	// Forecast makes the request, on its budget for lookups, so that recording
	// cannot starve checks. Required.
	Forecast *forecast.Client

	// Site is where the forecast is for. An archive holds one site only.
	Site forecast.Site

	// Zone is the site's IANA time zone. The default is the one that the source gives.
	Zone string

	// Source names the source. An archive holds one only, so the default, "auto",
	// keeps to that; for a new archive it is the first that may be kept.
	Source string

	// Hours is how far ahead to keep: 72 by default, 384 at most.
	Hours int

	// Clock defaults to the real one.
	Clock clockwork.Clock
}

// Record fetches a site's forecast, and adds it to an archive with [Append]. It
// returns what it added, and to which file.
func Record(ctx context.Context, cfg RecordConfig) (is Issuance, path string, err error) {
	cfg.Hours = cmp.Or(cfg.Hours, defaultRecordHours)
	if cfg.Clock == nil {
		cfg.Clock = clockwork.NewRealClock()
	}
	// All that can be refused is, before it costs a call.
	sources, err := cfg.sources()
	if err != nil {
		return is, "", fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if err := os.MkdirAll(cfg.Dir, 0o755); err != nil {
		return is, "", err
	}
	from := cfg.Clock.Now().Truncate(time.Hour)
	scope := forecast.Scope{From: from, Until: from.Add(time.Duration(cfg.Hours) * time.Hour)}
	for _, s := range sources {
		scope.Metrics |= s.Info().Metrics &^ rule.MetricsOf(rule.WaveHeight) // waves can cost a request of their own
	}
	f, _, err := cfg.Forecast.Forecast(ctx, forecast.Query{Sources: sources, Site: cfg.Site, Scope: scope, Preview: true})
	if err != nil {
		return is, "", err
	}
	hours := slices.DeleteFunc(slices.Clone(f.Hours), func(h rule.Hour) bool {
		return !h.Start.Add(time.Hour).After(scope.From) || !h.Start.Before(scope.Until)
	})
	is = Issuance{f.FetchedAt.UTC().Truncate(time.Second), cfg.Site, f.Source, cmp.Or(cfg.Zone, f.Zone), hours}
	path, err = Append(cfg.Dir, is)
	return is, path, err
}

// sources checks the configuration, and returns the sources to try.
func (cfg RecordConfig) sources() ([]forecast.Source, error) {
	switch err := cfg.Site.Validate(); {
	case err != nil:
		return nil, err
	case cfg.Dir == "":
		return nil, errors.New("the archive's folder is not named")
	case cfg.Forecast == nil:
		return nil, errors.New("RecordConfig.Forecast is required")
	case cfg.Hours < 1 || cfg.Hours > maxRecordHours:
		return nil, fmt.Errorf("hours is %d; it must be from 1 to %d", cfg.Hours, maxRecordHours)
	}
	name := cmp.Or(cfg.Source, forecast.Auto)
	files, _, _ := list(cfg.Dir)
	if held, ok := firstIssuance(files); ok {
		if !sameSite(held.Site, cfg.Site) {
			return nil, fmt.Errorf("%s holds forecasts for %s, not %s; keep each site in a folder of its own", cfg.Dir, held.Site, cfg.Site)
		}
		known := slices.ContainsFunc(cfg.Forecast.Sources(), func(s forecast.Source) bool { return s.Info().Name == held.Source })
		if name == forecast.Auto && known {
			name = held.Source
		} else if known && name != held.Source {
			return nil, fmt.Errorf("%s holds forecasts from %s, whose errors differ from any other source's; keep each source in a folder of its own", cfg.Dir, held.Source)
		}
	}
	// A source that is named is refused for its terms before it is for a missing key.
	for _, s := range cfg.Forecast.Sources() {
		if s.Info().Name == name && unkeepable(s) {
			return nil, forbidden(s)
		}
	}
	candidates, err := cfg.Forecast.Candidates(name, cfg.Site)
	if err != nil {
		return nil, err
	}
	if allowed := slices.DeleteFunc(slices.Clone(candidates), unkeepable); len(allowed) > 0 {
		return allowed, nil
	}
	return nil, forbidden(candidates[0])
}

func unkeepable(s forecast.Source) bool { return s.Info().Keep > 0 }

func forbidden(s forecast.Source) error {
	return fmt.Errorf("the terms of %s forbid keeping its forecasts for over %.0f minutes; name another source", s.Info().Name, s.Info().Keep.Minutes())
}

// firstIssuance returns the first issuance that can be read in the files.
func firstIssuance(files []*file) (first Issuance, ok bool) {
	enough := errors.New("one line is enough")
	for _, f := range files {
		if f.isTruth {
			continue
		}
		_ = f.eachLine(func(text []byte, _ position) (err error) {
			first, err = parseIssuance(text, nil)
			ok = err == nil
			return enough
		})
		if ok {
			break
		}
	}
	return first, ok
}

// Append adds an issuance to the month's file in a folder, and returns that
// file's path once the line is on disk. Several processes may append at once.
//
// It never changes a byte that is already there. If a crash has left a file's
// last line unfinished, it goes on in a new file, so that the line stays last,
// where [Open] passes over it.
func Append(dir string, is Issuance) (path string, err error) {
	text, err := json.Marshal(lineOf(is))
	if err == nil {
		_, err = parseIssuance(text, nil)
	}
	if err != nil {
		return "", fmt.Errorf("the forecast cannot be archived: %w", err)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	month := is.IssuedAt.UTC().Format("2006-01")
	path = filepath.Join(dir, month+".jsonl")
	for part := 2; ; part++ {
		if done, err := appendLine(path, append(text, '\n')); done || err != nil {
			return path, err
		}
		path = filepath.Join(dir, fmt.Sprintf("%s.%d.jsonl", month, part))
	}
}

// appendLine is false, and writes nothing, if the file ends within a line.
func appendLine(path string, text []byte) (done bool, err error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	if err != nil {
		return false, err
	}
	tail := make([]byte, min(info.Size(), int64(len(text))))
	if _, err := f.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
		return false, err
	}
	switch {
	case bytes.Equal(tail, text): // a cached forecast that was recorded already
		return true, nil
	case len(tail) > 0 && tail[len(tail)-1] != '\n':
		return false, nil
	}
	// One write, so that lines from several processes cannot interleave.
	if _, err := f.Write(text); err != nil {
		return false, err
	}
	return true, f.Sync()
}
