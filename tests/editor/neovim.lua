-- Uses the server as a person in Neovim would, and prints what it saw for neovim.test.ts to judge.

local patience_ms = 60000

local function wait_for(what, condition)
  assert(vim.wait(patience_ms, condition, 20), "gave up waiting for " .. what)
end

local function open(file)
  vim.cmd.edit(file)
  wait_for("the server on " .. file, function()
    return #vim.lsp.get_clients({ bufnr = 0, name = "wavelens" }) > 0
  end)
end

local function diagnostics(severity)
  wait_for("diagnostics", function()
    return #vim.diagnostic.get(0, { severity = severity }) > 0
  end)
  return vim.tbl_map(function(diagnostic)
    return { code = diagnostic.code, line = diagnostic.lnum + 1 }
  end, vim.diagnostic.get(0, { severity = severity }))
end

local function hover_at(line, column)
  vim.api.nvim_win_set_cursor(0, { line, column })
  vim.lsp.buf.hover()
  wait_for("the hover", function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  local buffer = vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

local function definition_at(line, column)
  vim.api.nvim_win_set_cursor(0, { line, column })
  vim.lsp.buf.definition()
  wait_for("the definition", function()
    return vim.fn.line(".") ~= line
  end)
  return vim.fn.line(".")
end

local seen = { filetypes = {} }
for _, file in ipairs({ "calls.ll", "empty.mir" }) do
  open(file)
  seen.filetypes[file] = vim.bo.filetype
end

open("merged.s")
seen.diagnostics = diagnostics(vim.diagnostic.severity.WARN)
seen.hover = hover_at(14, 1)
seen.definitionLine = definition_at(25, 17)
vim.api.nvim_buf_set_lines(0, 6, 6, true, { "  v_mov_b32 v0 ; größer" })
seen.diagnosticsAfterEdit = diagnostics(vim.diagnostic.severity.ERROR)
io.stdout:write(vim.json.encode(seen))
