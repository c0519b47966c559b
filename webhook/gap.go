package webhook

import "time"

// Gap is a stretch of time in which a wake got no forecast, so that a window
// could have come and gone unannounced.
type Gap struct {
	Cause         string    `json:"cause"`                   // a source's error, the budget or a stopped worker
	ExpectedStart time.Time `json:"expected_start,omitzero"` // of a window that the forecast before the gap showed
	From          time.Time `json:"from"`                    // when the first check that was missed fell due
	Until         time.Time `json:"until"`
}
