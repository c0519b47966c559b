package wake

// TakeSearchTurn lets a test stand in for a search that is judging a site.
var TakeSearchTurn = (*Engine).takeSearchTurn
