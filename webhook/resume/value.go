package resume

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/weatherwake/weatherwake/webhook"
)

const maxSegmentSize = 1000

// errKeepsWait makes a job [Skipped].
var errKeepsWait = errors.New("the run's last wait is kept for news of the weather")

// resumeField returns a wake's resume value or, of an object, the named field.
func resumeField(d Delivery, field string) json.RawMessage {
	var object map[string]json.RawMessage
	if json.Unmarshal(d.Event.Resume, &object) == nil {
		return object[field]
	}
	return d.Event.Resume
}

func textOf(value json.RawMessage, field string) (string, error) {
	var text string
	if json.Unmarshal(value, &text) != nil || text == "" {
		return "", fmt.Errorf("%w: the wake's resume value must be a string, or an object with a string %q", ErrPermanent, field)
	}
	return text, nil
}

// segmentOf is [textOf] for text that goes into a path.
func segmentOf(value json.RawMessage, field string) (string, error) {
	text, err := textOf(value, field)
	if err != nil {
		return "", err
	}
	if err := checkSegment(text); err != nil {
		return "", fmt.Errorf("%w: the %s in the wake's resume value %w", ErrPermanent, field, err)
	}
	return text, nil
}

// nextWait returns the id of the wait for this event, where a wait takes one
// event only. The resume value gives one id, or a list to be used in turn.
func nextWait(d Delivery, field string) (string, error) {
	value := resumeField(d, field)
	var waits []json.RawMessage
	if json.Unmarshal(value, &waits) != nil || len(waits) == 0 {
		waits = []json.RawMessage{value}
	}
	switch left := len(waits) - d.Earlier; {
	case left <= 0:
		return "", fmt.Errorf("%w: each wait takes one event only; to hear of later ones, make %s a list", ErrUndeliverable, field)
	case left == 1 && d.Event.Type == webhook.ForecastMissing:
		return "", errKeepsWait
	}
	return segmentOf(waits[d.Earlier], field)
}

// checkSegment refuses what escaping alone would not make safe, since servers
// and proxies decode a path and then resolve it.
func checkSegment(text string) error {
	switch {
	case text == "":
		return errors.New("is required")
	case len(text) > maxSegmentSize:
		return fmt.Errorf("is %d bytes long: the limit is %d", len(text), maxSegmentSize)
	case text == ".", text == "..", strings.ContainsAny(text, `/\`), strings.ContainsFunc(text, unicode.IsControl):
		return errors.New("must fit one segment of a URL path: no slash, backslash or control character, and not . or .. alone")
	}
	return nil
}
