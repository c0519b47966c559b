package feed

import (
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
)

// Excerpt returns the start of a refusal's body, for an error's detail. A page
// of HTML says no more than its status, and gives "".
func Excerpt(reply *forecast.Reply) string {
	text := strings.TrimSpace(string(reply.Body[:min(len(reply.Body), 200)]))
	if strings.HasPrefix(text, "<") {
		return ""
	}
	return text
}
