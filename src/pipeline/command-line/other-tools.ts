/** Verbs that agents bring from other browser tools, and the command that does the same here. */
export const OTHER_TOOLS_VERBS = new Map(
  Object.entries({
    'open URL': 'go_to go visit navigate_to',
    'get text SEL': 'get_text text get_element_text_by_selector',
    'get html SEL': 'html get_html',
    'get url': 'url get_current_url get_url',
    'get title': 'title get_title',
    'get links': 'links get_links_from_page',
    'get count SEL': 'count count_elements_by_selector',
    'eval SCRIPT': 'evaluate js exec execute run_page_script run-code',
    'click SEL': 'click_element_by_selector click_element',
    'dblclick SEL': 'double_click',
    'click --x X --y Y': 'click_xy click-xy',
    'fill SEL TEXT': 'fill_text_by_selector input',
    'type SEL TEXT': 'type_text_by_selector type_text',
    'press KEY': 'key_press hotkey press_key',
    'select SEL VALUE': 'select_option',
    'upload SEL FILE': 'upload_file',
    screenshot: 'take_screenshot capture',
    snapshot: 'observe tree save_page_context',
    'snapshot -i --boxes': 'get_accessibility_map',
    'record --fps 2': 'start_recording',
    'network route PATTERN --abort': 'debug',
    'tab list': 'tabs list_pages list_tabs tab-list',
    'tab new URL': 'new_tab tab-new',
    'tab TAB': 'switch_page switch_tab tab-select',
    back: 'go_back go-back',
    forward: 'go_forward go-forward',
    reload: 'refresh',
    'wait MS': 'sleep',
    'state save PATH': 'save_state state-save',
  }).flatMap(([ours, theirs]) => theirs.split(' ').map((verb) => [verb, ours] as const)),
);

/** Their options that look like none of ours, or like the wrong one. */
export const OTHER_TOOLS_OPTIONS = new Map([
  ['--headless', 'The browser is headless unless --headed is given.'],
  ['--full-page', 'Did you mean --full?'],
]);
