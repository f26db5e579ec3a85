<?xml version="1.0"?>
<ruleset name="Close to Moodle's">
  <description>Moodle's coding style, as far as PHP_CodeSniffer's own rules can check it.</description>
  <arg name="extensions" value="php"/>
  <arg value="s"/>
  <rule ref="PSR12">
    <!-- Moodle's names are in lower case, and its braces stay on the line that opens them. -->
    <exclude name="PSR1.Methods.CamelCapsMethodName"/>
    <exclude name="Squiz.Classes.ValidClassName"/>
    <exclude name="PSR2.Classes.ClassDeclaration.OpenBraceNewLine"/>
    <exclude name="Squiz.Functions.MultiLineFunctionDeclaration.BraceOnSameLine"/>
    <exclude name="PSR2.ControlStructures.ElseIfDeclaration"/>
    <!-- Its files open with the licence, and may begin by checking that Moodle has loaded them. -->
    <exclude name="PSR12.Files.FileHeader"/>
    <exclude name="PSR1.Files.SideEffects"/>
  </rule>
  <rule ref="Generic.Files.LineLength">
    <properties>
      <property name="lineLimit" value="132"/>
      <property name="absoluteLineLimit" value="180"/>
    </properties>
    <exclude-pattern>*/lang/*</exclude-pattern>
  </rule>
  <rule ref="Generic.Arrays.DisallowLongArraySyntax"/>
  <rule ref="Generic.Classes.OpeningBraceSameLine"/>
  <rule ref="Generic.Functions.OpeningFunctionBraceKernighanRitchie"/>
  <rule ref="Generic.NamingConventions.UpperCaseConstantName"/>
  <rule ref="Generic.PHP.BacktickOperator"/>
  <rule ref="Generic.PHP.DeprecatedFunctions"/>
  <rule ref="Generic.PHP.ForbiddenFunctions">
    <properties>
      <property name="forbiddenFunctions" type="array" value="error_log=>null,extract=>null,print_r=>null,unserialize=>null,var_dump=>null"/>
    </properties>
  </rule>
  <rule ref="PEAR.Commenting.FunctionComment.Missing"/>
  <rule ref="PEAR.Commenting.FunctionComment.MissingParamTag"/>
  <rule ref="PEAR.Commenting.FunctionComment.ParamNameNoMatch"/>
  <rule ref="Squiz.Commenting.ClassComment.Missing"/>
  <rule ref="Squiz.Commenting.InlineComment.InvalidEndChar"/>
  <rule ref="Squiz.Commenting.InlineComment.NotCapital"/>
  <rule ref="Squiz.PHP.Eval"/>
</ruleset>
