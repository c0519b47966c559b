package explain

import (
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/webhook"
)

// Gap returns a wake's gap as it is shown, or nil.
func Gap(s *decision.State) *webhook.Gap {
	if s.Gap == nil {
		return nil
	}
	return &webhook.Gap{Cause: s.Gap.Cause, ExpectedStart: s.Gap.Expected, From: s.Gap.From, Until: s.Gap.Until}
}
