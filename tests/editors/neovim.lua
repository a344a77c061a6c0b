-- Run by the end-to-end tests, in a project whose hot line is line 7 of spin.c.
dofile('../init.lua')
vim.cmd('filetype on | edit spin.c')

local function await(what, look)
  local found
  assert(vim.wait(90000, function() found = look() return found and true end, 50), 'waited in vain for ' .. what)
  return found
end

local function hint_on(line, pattern)
  for _, shown in ipairs(vim.lsp.inlay_hint.get({ bufnr = 0 })) do
    if shown.inlay_hint.position.line == line - 1 and shown.inlay_hint.label:find(pattern) then
      return shown.inlay_hint
    end
  end
end

local client = await('the server', function() return vim.lsp.get_clients({ name = 'heatline', bufnr = 0 })[1] end)
vim.cmd('Heatline run')
await('the hint on the hot line', function() return hint_on(7, '█.*%d%%') end)

await('the lens on the function', function()
  return vim.inspect(vim.lsp.codelens.get({ bufnr = 0 })):find('spin: [%d.]+%% total · 1 call')
end)

local position = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = 6, character = 9 } }
local hover = client:request_sync('textDocument/hover', position, 20000, 0).result.contents.value
assert(hover:find('this line') and hover:find('Called from.*%[main%]%(file://.*/main.c#L%d+%)'), hover)

vim.api.nvim_buf_set_lines(0, 0, 0, false, { '// one', '// two' })
await('the hint to move', function() return hint_on(9, '█') end)
vim.api.nvim_buf_set_text(0, 8, 0, 8, 0, { 'sink++;' })
await('the hint to go stale', function() return hint_on(9, 'stale') end)

vim.cmd('Heatline hottest')
await('the cursor on the hot line', function() return vim.fn.line('.') == 9 end)
