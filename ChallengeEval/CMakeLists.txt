file(GLOB panel_scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ChallengeEvalPanels/*.py)
slicerMacroBuildScriptedModule(NAME ChallengeEval SCRIPTS ChallengeEval.py ${panel_scripts})

if(BUILD_TESTING)
  slicer_add_python_unittest(SCRIPT ChallengeEval.py)
endif()
