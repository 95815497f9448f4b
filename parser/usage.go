package parser

// Usages returns, by keyword, how each statement that starts with one is written.
func Usages() map[string]string {
	usages := map[string]string{}
	for keyword, form := range keywordForms {
		usages[keyword] = form.usage
	}
	return usages
}
