-- What the tests do in Neovim. Each gives a script that calls these, and reads what it notes.
local notes, told = {}, {}
vim.o.swapfile = false
vim.lsp.handlers["window/showMessage"] = function(_, shown) table.insert(told, shown.message) end

local function wait(what, condition)
  assert(vim.wait(60000, condition, 10), "never happened: " .. what)
end

function note(name, value) notes[name] = value end

function open(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  wait("attaching", function() return vim.lsp.get_clients({ bufnr = 0 })[1] end)
end

-- Puts the cursor on the first `old`, and types `new` over it.
function go(old, new)
  for number, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, true)) do
    local at = line:find(old, 1, true)
    if at then
      vim.api.nvim_win_set_cursor(0, { number, at - 1 })
      local stop = at - 1 + #old
      if new then vim.api.nvim_buf_set_text(0, number - 1, at - 1, number - 1, stop, vim.split(new, "\n")) end
      return
    end
  end
  error("not in the buffer: " .. old)
end

local function ask(method, params)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
  client:notify("$/setTrace", { value = "off" }) -- Any message sends the edits of all buffers first.
  local reply = client:request_sync(method, vim.tbl_extend("force", position, params), 60000, vim.fn.bufnr())
  assert(reply and not reply.err, vim.inspect(reply))
  return reply.result
end

function references()
  return vim.tbl_map(function(found)
    return { vim.fs.basename(vim.uri_to_fname(found.uri)), found.range.start.line + 1 }
  end, ask("textDocument/references", { context = { includeDeclaration = false } }))
end

-- The server publishes what is due before it answers a request.
function diagnostics()
  references()
  return vim.tbl_map(function(found)
    vim.fn.bufload(found.bufnr)
    local text = vim.api.nvim_buf_get_text(found.bufnr, found.lnum, found.col, found.end_lnum, found.end_col, {})
    return {
      file = vim.fs.basename(vim.api.nvim_buf_get_name(found.bufnr)),
      text = table.concat(text, "\n"),
      rule = found.code,
      message = found.message,
    }
  end, vim.diagnostic.get())
end

function until_clean() wait("clearing", function() return #vim.diagnostic.get() == 0 end) end

function messages()
  wait("a message", function() return told[1] end)
  return told
end

function text_of(path) return table.concat(vim.fn.getbufline(path, 1, "$"), "\n") .. "\n" end

function act(title, edited)
  vim.fn.bufload(vim.fn.bufadd(edited))
  local before = text_of(edited)
  vim.lsp.buf.code_action({ apply = true, filter = function(a) return vim.startswith(a.title, title) end })
  wait(title, function() return told[1] or text_of(edited) ~= before end)
  return text_of(edited)
end

dofile(arg[1])
io.stdout:write(vim.json.encode(notes))
