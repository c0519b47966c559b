package archive

import (
	"bytes"
	"cmp"
	"context"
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

	// Source names the source. The default, "auto", keeps to the one that the archive
	// began with; for a new archive it is the first that may be kept.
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
		own := s.Info().Metrics
		for _, extra := range s.Info().Supplements {
			own &^= extra.Info().Metrics // each would cost a request
		}
		scope.Metrics |= own
	}
	f, _, err := cfg.Forecast.Forecast(ctx, forecast.Query{Sources: sources, Site: cfg.Site, Scope: scope, Preview: true})
	if err != nil {
		return is, "", err
	}
	is = Issuance{IssuedAt: f.FetchedAt.UTC().Truncate(time.Second), Site: cfg.Site, Source: f.Source, Zone: cmp.Or(cfg.Zone, f.Zone)}
	is.Hours = within(scope, f.Hours)
	for _, m := range f.Members {
		if m.Hours = within(scope, m.Hours); len(m.Hours) > 0 {
			is.Members = append(is.Members, m)
		}
	}
	path, err = Append(cfg.Dir, is)
	return is, path, err
}

func within(scope forecast.Scope, hours []rule.Hour) []rule.Hour {
	return slices.DeleteFunc(slices.Clone(hours), func(h rule.Hour) bool {
		return !h.Start.Add(time.Hour).After(scope.From) || !h.Start.Before(scope.Until)
	})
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
	if held := firstLine(files); held != nil {
		if !sameSite(held.site, cfg.Site) {
			return nil, fmt.Errorf("%s holds forecasts for %s, not %s; keep each site in a folder of its own", cfg.Dir, held.site, cfg.Site)
		}
		if _, known := cfg.Forecast.Info(held.source); known && name == forecast.Auto {
			name = held.source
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
	const text = "the terms of %s forbid keeping its forecasts for over %.0f minutes; name another source"
	return fmt.Errorf(text, s.Info().Name, s.Info().Keep.Minutes())
}

// firstLine returns the first forecast that can be read in the files, or nil.
func firstLine(files []*file) (first *packed) {
	enough := errors.New("one line is enough")
	for _, f := range files {
		if f.isTruth || first != nil {
			continue
		}
		_ = f.eachLine(func(text []byte, _ position) error {
			if p, err := f.room.parse(text); err == nil {
				first = p
			}
			return enough
		})
	}
	return first
}

// Append adds an issuance to the month's file in a folder, as a line for each member,
// and returns that file's path once it is on disk. Several processes may append at once.
//
// It never changes a byte that is already there. If a crash has left a file's
// last line unfinished, it goes on in a new file, so that the line stays last,
// where [Open] passes over it.
func Append(dir string, is Issuance) (path string, err error) {
	text, err := jsonLines(linesOf(is))
	for written := range bytes.Lines(text) {
		_, unreadable := new(line).parse(written)
		err = cmp.Or(err, unreadable)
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
		if done, err := appendLines(path, text); done || err != nil {
			return path, err
		}
		path = filepath.Join(dir, fmt.Sprintf("%s.%d.jsonl", month, part))
	}
}

// appendLines is false, and writes nothing, if the file ends within a line.
func appendLines(path string, text []byte) (done bool, err error) {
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
