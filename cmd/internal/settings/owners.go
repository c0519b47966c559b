package settings

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake/wakehttp"
)

// Owners returns the owner of each token in WEATHERWAKE_OWNER_TOKENS.
func (s Settings) Owners() (map[string]string, error) {
	return ownerTokens{"WEATHERWAKE_OWNER_TOKENS", s.OwnerTokens, "WEATHERWAKE_HTTP_TOKEN", s.HTTPToken}.parse()
}

// CalendarReaders returns the owner of each token that only reads the calendar.
// The operator's token has the empty owner.
func (s Settings) CalendarReaders() (map[string]string, error) {
	owners, err := s.Owners()
	if err != nil {
		return nil, err
	}
	readers, err := ownerTokens{"WEATHERWAKE_OWNER_CALENDAR_TOKENS", s.OwnerCalendarTokens,
		"WEATHERWAKE_CALENDAR_TOKEN", s.CalendarToken}.parse()
	if err != nil {
		return nil, err
	}
	if s.CalendarToken != "" {
		readers[s.CalendarToken] = ""
	}
	for token := range readers {
		if token == s.HTTPToken || owners[token] != "" {
			return nil, errors.New("a token in WEATHERWAKE_CALENDAR_TOKEN or WEATHERWAKE_OWNER_CALENDAR_TOKENS can also change wakes; " +
				"it goes in an address, so give the calendar tokens of its own")
		}
	}
	return readers, nil
}

// Stations returns the instrument that each token in WEATHERWAKE_STATION_TOKENS uploads for.
func (s Settings) Stations() (map[string]wakehttp.Instrument, error) {
	const setting = "WEATHERWAKE_STATION_TOKENS"
	readers, err := s.CalendarReaders()
	if err != nil {
		return nil, err
	}
	owners, _ := s.Owners() // CalendarReaders has checked them
	names, err := ownerTokens{setting, s.StationTokens, "WEATHERWAKE_HTTP_TOKEN", s.HTTPToken}.parse()
	if err != nil {
		return nil, errors.New(strings.NewReplacer("an owner", "a station", "owner", "station").Replace(err.Error()))
	}
	stations := map[string]wakehttp.Instrument{}
	for token, path := range names {
		slash := strings.LastIndex(path, "/")
		name, err := forecast.ParseStationName(path[slash+1:])
		switch _, isReader := readers[token]; {
		case err != nil || name == "" || name == forecast.NoStation || slash == 0:
			return nil, errors.New(setting + ": each pair must begin with a station's name, or with owner/name")
		case url.QueryEscape(token) != token:
			return nil, errors.New(setting + ": a token goes in an address, so it may have only letters, digits, - and _")
		case isReader || owners[token] != "":
			return nil, errors.New(setting + " repeats a token of another setting; it is sent in the clear, so give each station its own")
		}
		stations[token] = wakehttp.Instrument{Owner: path[:max(slash, 0)], Name: name}
	}
	return stations, nil
}

// ownerTokens is a setting of owner:token pairs, and the operator's token that
// none of them may repeat.
type ownerTokens struct {
	setting, pairs                 string
	operatorSetting, operatorToken string
}

// parse returns the owner of each token. Its errors name a pair by its place,
// since a malformed pair may be all token.
func (t ownerTokens) parse() (map[string]string, error) {
	const maxOwnerBytes = 128
	owners, place := map[string]string{}, 0
	for pair := range strings.FieldsFuncSeq(t.pairs, func(r rune) bool { return r == ',' || r == '\n' }) {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		place++
		owner, token, _ := strings.Cut(pair, ":")
		owner, token = strings.TrimSpace(owner), strings.TrimSpace(token)
		var fault string
		switch {
		case owner == "" || token == "" || strings.ContainsFunc(token, unicode.IsSpace):
			fault = "is not owner:token; separate such pairs with commas"
		case len(owner) > maxOwnerBytes || strings.ContainsFunc(owner, unicode.IsControl):
			fault = fmt.Sprintf("has an owner that is not plain text of up to %d bytes", maxOwnerBytes)
		case token == t.operatorToken:
			fault = "has the token in " + t.operatorSetting + "; give each owner a token of its own"
		case owners[token] != "" && owners[token] != owner:
			fault = "has the token of an earlier pair; give each owner a token of its own"
		default:
			owners[token] = owner
			continue
		}
		return nil, fmt.Errorf("%s: pair %d %s", t.setting, place, fault)
	}
	if place == 0 && t.pairs != "" {
		return nil, fmt.Errorf("%s holds no owner:token pair; give one, or unset it", t.setting)
	}
	return owners, nil
}
