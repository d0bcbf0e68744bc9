-- Tells nvim-dap of clscope's debugger. Load it from init.lua with dofile(), after nvim-dap.
local dap = require("dap")

dap.adapters.clscope = {
  type = "executable",
  command = "clscope",
  args = { "debug", "--dap" },
  options = { source_filetype = "opencl" },
}

-- Neovim takes most .cl files for Lisp.
vim.filetype.add({ extension = { cl = "opencl" } })

local function add(filetype, name, fields)
  local common = { type = "clscope", request = "launch", name = "clscope: " .. name }
  dap.configurations[filetype] = dap.configurations[filetype] or {}
  table.insert(dap.configurations[filetype], vim.tbl_extend("error", common, fields))
end

local function asking(prompt, suffix)
  return function()
    local path = vim.fn.input(prompt, vim.fn.expand("%:p:r") .. suffix, "file")
    return path ~= "" and vim.fn.fnamemodify(path, ":p") or dap.ABORT
  end
end

for filetype, program in pairs({ toml = "${file}", opencl = asking("Launch file: ", ".toml") }) do
  add(filetype, "launch file", { program = program })
  add(filetype, "launch file, in machine code", { program = program, machine = true })
end
add("python", "this Python program", {
  program = "python3",
  args = { "${file}" },
  env = { PYTHONUNBUFFERED = "1" },
})
for _, filetype in ipairs({ "c", "cpp", "opencl" }) do
  add(filetype, "program", { program = asking("Program: ", "") })
end
