# Completion for bash. Commands, options and targets are asked of the command itself.

_tepui()
{
   local cur prev words cword split
   _init_completion -s || return
   local tepui=${words[0]} choices i
   __expand_tilde_by_ref tepui

   for ((i = 2; i < cword; i++)); do
      if [[ ${words[1]} == sim && ${words[i]} == -- ]]; then
         _command_offset $((i + 1))
         return
      fi
   done

   if ((cword == 1)); then
      choices="$("$tepui" --help | awk '/^  [a-z]/ { print $1 }') --help --version"
   elif [[ $prev == -t || $prev == --target ]]; then
      choices=$("$tepui" targets | cut -d' ' -f1)
      [[ ${words[1]} == run ]] && choices+=" all"
   elif [[ $prev == --emit ]]; then
      choices="elf bin asm nir"
   elif [[ $prev == --stage ]]; then
      choices="vert frag comp"
   elif [[ $cur == -* && $split == false ]]; then
      choices="$("$tepui" "${words[1]}" --help 2>/dev/null |
         sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p') --help"
   else
      _filedir
      return
   fi
   mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
}

complete -F _tepui tepui
